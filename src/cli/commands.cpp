#include "minictk/cli/commands.hpp"

namespace minictk::cli {

const std::vector<Command>& commands() {
  // clang-format off
  static const std::vector<Command> table = {
      {.name = "run", .group = Group::build,
       .summary = "Run a command with a toolkit, which is fetched if need be",
       .example = "minictk run -- make",
       .run = run_run, .chooses = true, .option_names = "prefix no-ld-library-path stubs allow-mismatch",
       .operand = "COMMAND..."},
      {.name = "env", .group = Group::build,
       .summary = "Print the variables that make a shell use a toolkit",
       .example = R"-(eval "$(minictk env)")-",
       .run = run_env, .chooses = true,
       .option_names = "prefix no-ld-library-path stubs allow-mismatch unset shell format"},
      {.name = "fetch", .group = Group::build,
       .summary = "Download, verify and test a toolkit, and print its folder",
       .example = "minictk fetch --cuda 12.9 --with cublas",
       .run = run_fetch, .chooses = true,
       .option_names = "prefix link-mode extend dry-run no-self-test reinstall",
       .aim = select::Aim::prepare},
      {.name = "list", .group = Group::build,
       .summary = "Show the releases or the components on offer",
       .example = "minictk list releases"},
      {.name = "list releases", .group = Group::build,
       .summary = "Show the releases of CUDA, or of a product such as cudnn",
       .example = "minictk list releases cudnn",
       .run = run_list_releases, .option_names = "source", .operand = "[PRODUCT]"},
      {.name = "list components", .group = Group::build,
       .summary = "Show a release's components",
       .example = "minictk list components --cuda 12.9",
       .run = run_list_components, .reads_request = true,
       .option_names = "cuda source platform prefix"},
      {.name = "init", .group = Group::project,
       .summary = "Write minictk.toml and its lock, for what the files here use",
       .example = "minictk init --cuda 12.9",
       .run = run_init, .reads_request = true,
       .option_names = "cuda source compiler arch components with without for SUBSETS target platforms python"},
      {.name = "add", .group = Group::project,
       .summary = "Add components to the project",
       .example = "minictk add cufft cudnn@9",
       .run = run_add, .reads_request = true, .operand = "NAME..."},
      {.name = "remove", .group = Group::project,
       .summary = "Remove components from the project",
       .example = "minictk remove cufft",
       .run = run_remove, .reads_request = true, .operand = "NAME..."},
      {.name = "lock", .group = Group::project,
       .summary = "Pin the project's toolkit in minictk.lock, or upgrade it",
       .example = "minictk lock --upgrade --cuda 13.0",
       .run = run_lock, .chooses = true, .option_names = "platforms upgrade dry-run",
       .aim = select::Aim::pin},
      {.name = "doctor", .group = Group::check,
       .summary = "Say why a build here would fail",
       .example = "minictk doctor",
       .run = run_doctor, .chooses = true, .option_names = "prefix"},
      {.name = "provides", .group = Group::check,
       .summary = "Name the component of each header, library or tool",
       .example = "minictk provides cufft.h libcublas.so.12",
       .run = run_provides, .reads_request = true,
       .option_names = "cuda source platform prefix for SUBSETS", .operand = "NAME..."},
      {.name = "test", .group = Group::check,
       .summary = "Build a kernel with a toolkit, and run it if there is a GPU",
       .example = "minictk test --cuda 12.9",
       .run = run_test, .chooses = true, .option_names = "prefix require-compiler require-gpu"},
      {.name = "key", .group = Group::share,
       .summary = "Print a toolkit's cache key",
       .example = "minictk key --cuda 12.9 --detect",
       .run = run_key, .chooses = true, .option_names = "prefix extend"},
      {.name = "pack", .group = Group::share,
       .summary = "Write a toolkit as one bundle",
       .example = "minictk pack --cuda 12.9 -o cuda.tar.zst",
       .run = run_pack, .chooses = true, .option_names = "prefix output",
       .aim = select::Aim::carry},
      {.name = "restore", .group = Group::share,
       .summary = "Make a toolkit from a bundle, and print its folder",
       .example = "minictk restore cuda.tar.zst --prefix cuda",
       .run = run_restore, .option_names = "prefix link-mode", .operand = "FILE"},
      {.name = "mirror", .group = Group::share,
       .summary = "Copy a toolkit's archives into a folder for --mirror",
       .example = "minictk mirror archives --cuda 12.9",
       .run = run_mirror, .chooses = true, .option_names = "platforms", .operand = "DIR",
       .aim = select::Aim::pin},
      {.name = "cache", .group = Group::upkeep,
       .summary = "Show, verify or trim the cache",
       .example = "minictk cache list"},
      {.name = "cache dir", .group = Group::upkeep,
       .summary = "Print the cache's folder",
       .example = "minictk cache dir",
       .run = run_cache_dir},
      {.name = "cache list", .group = Group::upkeep,
       .summary = "Show the cached toolkits",
       .example = "minictk cache list",
       .run = run_cache_list},
      {.name = "cache verify", .group = Group::upkeep,
       .summary = "Read every file and report the damaged ones",
       .example = "minictk cache verify",
       .run = run_cache_verify},
      {.name = "cache prune", .group = Group::upkeep,
       .summary = "Remove what has not been used lately",
       .example = "minictk cache prune --max-size 10G",
       .run = run_cache_prune, .option_names = "older-than max-size dry-run"},
      {.name = "cache remove", .group = Group::upkeep,
       .summary = "Remove toolkits, by their keys or releases",
       .example = "minictk cache remove 12.9.1",
       .run = run_cache_remove, .operand = "KEY..."},
      {.name = "cache clean", .group = Group::upkeep,
       .summary = "Remove everything that is not in use",
       .example = "minictk cache clean",
       .run = run_cache_clean},
      {.name = "supply", .group = Group::upkeep,
       .summary = "Fetch make, ninja, cmake or a library now, before it is used",
       .example = "minictk supply cmake",
       .run = run_supply, .operand = "NAME"},
      {.name = "completions", .group = Group::upkeep,
       .summary = "Print completions for bash, zsh, fish or powershell",
       .example = "minictk completions bash",
       .run = run_completions, .operand = "SHELL"},
      {.name = "man", .group = Group::upkeep,
       .summary = "Print the manual page",
       .example = "minictk man > minictk.1",
       .run = run_man},
  };
  // clang-format on
  return table;
}

std::vector<const Command*> commands_below(const Command* parent) {
  const auto above = parent != nullptr ? std::string(parent->name) + " " : "";
  std::vector<const Command*> found;
  for (const auto& command : commands()) {
    if (command.name.starts_with(above) && !contains(command.name.substr(above.size()), " "))
      found.push_back(&command);
  }
  return found;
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
