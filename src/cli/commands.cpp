#include "minictk/cli/commands.hpp"

namespace minictk::cli {

const std::vector<Command>& commands() {
  // clang-format off
  static const std::vector<Command> table = {
      {.name = "init", .summary = "Write minictk.toml and its lock, for what the sources here use",
       .run = run_init, .reads_request = true,
       .option_names = "cuda source compiler arch components with without SUBSETS target platforms python"},
      {.name = "add", .summary = "Add components to the project", .run = run_add,
       .reads_request = true, .operand = "NAME..."},
      {.name = "remove", .summary = "Remove components from the project", .run = run_remove,
       .reads_request = true, .operand = "NAME..."},
      {.name = "fetch",
       .summary = "Download, verify, assemble and self-test a toolkit, and print its root",
       .run = run_fetch, .chooses = true,
       .option_names = "prefix link-mode extend dry-run no-self-test reinstall"},
      {.name = "env", .summary = "Print the variables that make builds use a toolkit",
       .run = run_env, .chooses = true,
       .option_names = "prefix no-ld-library-path stubs unset shell format"},
      {.name = "run", .summary = "Run a command with a toolkit", .run = run_run, .chooses = true,
       .option_names = "prefix no-ld-library-path stubs", .operand = "COMMAND..."},
      {.name = "test", .summary = "Build a kernel with a toolkit, and run it if there is a GPU",
       .run = run_test, .chooses = true, .option_names = "prefix require-compiler require-gpu"},
      {.name = "doctor", .summary = "Say why a build here would fail", .run = run_doctor,
       .chooses = true, .option_names = "prefix"},
      {.name = "list", .summary = "Show what is on offer"},
      {.name = "list releases",
       .summary = "Show the releases of CUDA, or of a product such as cudnn",
       .run = run_list_releases, .option_names = "source", .operand = "[PRODUCT]"},
      {.name = "list components", .summary = "Show a release's components",
       .run = run_list_components, .reads_request = true,
       .option_names = "cuda source platform prefix"},
      {.name = "provides", .summary = "Name the component of each header, library or tool",
       .run = run_provides, .reads_request = true,
       .option_names = "cuda source platform prefix for SUBSETS", .operand = "NAME..."},
      {.name = "key", .summary = "Print a toolkit's cache key", .run = run_key, .chooses = true,
       .option_names = "prefix extend"},
      {.name = "lock", .summary = "Pin every archive in minictk.lock", .run = run_lock,
       .chooses = true, .option_names = "platforms upgrade dry-run"},
      {.name = "pack", .summary = "Write a toolkit as one bundle", .run = run_pack, .chooses = true,
       .option_names = "prefix output"},
      {.name = "restore", .summary = "Make a toolkit from a bundle, and print its root",
       .run = run_restore, .option_names = "prefix link-mode", .operand = "FILE"},
      {.name = "mirror", .summary = "Copy a toolkit's archives into a folder for --mirror",
       .run = run_mirror, .chooses = true, .option_names = "platforms", .operand = "DIR"},
      {.name = "cache", .summary = "Look after the cache"},
      {.name = "cache dir", .summary = "Print the cache's folder", .run = run_cache_dir},
      {.name = "cache list", .summary = "Show the cached toolkits", .run = run_cache_list},
      {.name = "cache verify", .summary = "Read every file and report the damaged ones",
       .run = run_cache_verify},
      {.name = "cache prune", .summary = "Remove what has not been used lately",
       .run = run_cache_prune, .option_names = "older-than max-size dry-run"},
      {.name = "cache remove", .summary = "Remove toolkits, by their keys or releases",
       .run = run_cache_remove, .operand = "KEY..."},
      {.name = "cache clean", .summary = "Remove everything that is not in use",
       .run = run_cache_clean},
      {.name = "completions", .summary = "Print completions for bash, zsh, fish or powershell",
       .run = run_completions, .operand = "SHELL"},
      {.name = "man", .summary = "Print the manual page", .run = run_man},
  };
  // clang-format on
  return table;
}

Options Command::own_options() const {
  Options own;
  for (const auto& name : split(option_names, " ")) {
    if (name != "SUBSETS") {
      own.push_back(option_named(name));
      continue;
    }
    for (const auto& row : subset_rows) own.push_back(option_named(row.name));
  }
  return own;
}

Options Command::options() const {
  auto all = own_options();
  if (chooses) all.insert(all.begin(), choosing_options().begin(), choosing_options().end());
  return all;
}

}  // namespace minictk::cli
