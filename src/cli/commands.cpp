#include "minictk/cli/commands.hpp"

namespace minictk::cli {

const std::vector<Command>& commands() {
  static const auto table = [] {
    const auto prefix = prefix_option();
    const Option extend{"extend", "",
                        "Keep the components that --prefix already has of this release"};
    const Option no_library_path{
        "no-ld-library-path", "",
        "Leave LD_LIBRARY_PATH alone, so that other copies of the libraries win"};
    const std::string_view formats =
        "sh bash zsh fish powershell cmd github json dotenv dockerfile cibuildwheel";
    const auto choice = selection_options_and({});
    const Options release_and_platform(choice.begin(), choice.begin() + 2);
    return std::vector<Command>{
        {"fetch", "Download, verify, assemble and self-test a toolkit, and print its root",
         selection_options_and({prefix,
                                link_mode_option(),
                                extend,
                                {"dry-run", "", "Print the plan and download no archive"},
                                {"no-self-test", "", "Do not build and run a kernel"},
                                {"reinstall", "", "Download and assemble it anew"}}),
         "", run_fetch},
        {"env", "Print the variables that make builds use a toolkit",
         selection_options_and(
             {prefix,
              no_library_path,
              {"format", "FORMAT",
               "sh, fish, powershell, cmd, github, json, dotenv, dockerfile or cibuildwheel", "", 0,
               formats},
              {"shell", "FORMAT", "The same as --format", "", 0, formats}}),
         "", run_env},
        {"run", "Run a command with a toolkit", selection_options_and({prefix, no_library_path}),
         "COMMAND...", run_run},
        {"test", "Build a kernel with a toolkit, and run it if there is a GPU",
         selection_options_and({prefix, {"require-gpu", "", "Fail if the kernel cannot be run"}}),
         "", run_test},
        {"doctor", "Say why a build here would fail", selection_options_and({prefix}), "",
         run_doctor},
        {"list", "Show what is on offer"},
        {"list releases",
         "Show the releases of CUDA, or of a product such as cudnn",
         {},
         "[PRODUCT]",
         run_list_releases},
        {"list components", "Show a release's components", release_and_platform, "",
         run_list_components},
        {"provides", "Name the component that has a header, library or tool", release_and_platform,
         "NAME", run_provides},
        {"key", "Print a toolkit's cache key", selection_options_and({prefix, extend}), "",
         run_key},
        {"lock", "Pin every archive in minictk.lock",
         selection_options_and(
             {platforms_option(), {"upgrade", "", "Move to the newest releases that fit"}}),
         "", run_lock},
        {"pack", "Write a toolkit as one bundle",
         selection_options_and(
             {prefix, {"output", "FILE", "The bundle (default: KEY.tar.zst)", "", 'o'}}),
         "", run_pack},
        {"restore",
         "Make a toolkit from a bundle, and print its root",
         {prefix, link_mode_option()},
         "FILE",
         run_restore},
        {"mirror", "Copy a toolkit's archives into a folder for --mirror",
         selection_options_and({platforms_option()}), "DIR", run_mirror},
        {"cache", "Look after the cache"},
        {"cache dir", "Print the cache's folder", {}, "", run_cache_dir},
        {"cache list", "Show the cached toolkits", {}, "", run_cache_list},
        {"cache verify", "Read every file and report the damaged ones", {}, "", run_cache_verify},
        {"cache prune",
         "Remove what has not been used lately",
         {{"older-than", "AGE", "Such as 12h or 30d (default: 30d, unless --max-size is given)"},
          {"max-size", "SIZE", "Remove the longest unused until this is left, such as 10G"}},
         "",
         run_cache_prune},
        {"cache clean", "Remove everything that is not in use", {}, "", run_cache_clean},
        {"completions",
         "Print completions for bash, zsh, fish or powershell",
         {},
         "SHELL",
         run_completions},
        {"man", "Print the manual page", {}, "", run_man},
    };
  }();
  return table;
}

}  // namespace minictk::cli
