#include "minictk/cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/names.hpp"

namespace minictk::cli {
namespace {

constexpr std::string_view platforms =
    "linux-64 linux-aarch64 linux-tegra linux-ppc64le win-64 win-arm64";
constexpr std::string_view formats =
    "sh bash zsh fish powershell cmd github json dotenv dockerfile cibuildwheel";

struct Assignment {
  Arguments& arguments;
  std::string_view name;
  const std::string& text;
  bool is_list;

  bool says_yes() const {
    const auto word = lower_case(trim(text));
    if (contains({"1", "true", "yes", "y", "on"}, word)) return true;
    if (contains({"0", "false", "no", "n", "off"}, word)) return false;
    throw Error(ErrorKind::request, fmt::format("{} is neither yes nor no", in_quotes(text)),
                "write 1 or 0");
  }

  void operator()(bool Arguments::* flag) const { arguments.*flag = says_yes(); }
  void operator()(Subset subset) const { arguments.subsets[subset] = says_yes(); }
  void operator()(std::string Arguments::* value) const { arguments.*value = text; }

  void operator()(const project::SpecOption::Parsed& member) const {
    const auto earlier = is_list ? member.text(arguments) : "";
    member.read(arguments, earlier.empty() ? text : earlier + "," + text);
  }

  void operator()(Strings Arguments::* list) const {
    std::ranges::copy(cuda::parse_list(text), std::back_inserter(arguments.*list));
  }
  void operator()(Option::WholeValues places) const { (arguments.*places.member).push_back(text); }
  void operator()(Option::Number number) const {
    const auto parsed = parse_number(trim(text));
    if (!parsed || *parsed < number.least || *parsed > number.most)
      throw Error(ErrorKind::request, fmt::format("--{} cannot be {}", name, in_quotes(text)),
                  fmt::format("give a whole number from {} to {}", number.least, number.most));
    arguments.*number.member = static_cast<unsigned>(*parsed);
  }
};

// clang-format off
const Options& other_options() {
  static const Options options = {
      {.name = "prefix", .field = &Arguments::prefix,
       .help = "The toolkit's folder, instead of one in the cache", .value = "DIR"},
      {.name = "link-mode", .field = &Arguments::link_mode,
       .help = "auto (reflink, else hard link, else copy) or copy", .value = "MODE",
       .choices = "auto copy"},
      {.name = "extend", .field = &Arguments::extend,
       .help = "Keep the components that --prefix already has of this release"},
      {.name = "dry-run", .field = &Arguments::dry_run,
       .help = "Print what would be done, and change nothing"},
      {.name = "no-self-test", .field = &Arguments::no_self_test,
       .help = "Do not build and run a kernel"},
      {.name = "reinstall", .field = &Arguments::reinstall, .help = "Download and assemble it anew"},
      {.name = "no-ld-library-path", .field = &Arguments::no_ld_library_path,
       .help = "Leave LD_LIBRARY_PATH alone, so that other copies of the libraries win"},
      {.name = "stubs", .field = &Arguments::stubs,
       .help = "Let programs link and start with no driver, on its stubs"},
      {.name = "allow-mismatch", .field = &Arguments::allow_mismatch,
       .help = "Go on where another CUDA or other architectures would get into the build",
       .variable = "MINICTK_ALLOW_MISMATCH"},
      {.name = "unset", .field = &Arguments::unset,
       .help = "Print what takes the active toolkit out of the environment"},
      {.name = "format", .field = &Arguments::format,
       .help = "sh, fish, powershell, cmd, github, json, dotenv, dockerfile or cibuildwheel",
       .value = "FORMAT", .choices = formats},
      {.name = "shell", .field = &Arguments::format, .help = "The same as --format",
       .value = "FORMAT", .choices = formats},
      {.name = "require-compiler", .field = &Arguments::require_compiler,
       .help = "Fail if nothing can be built"},
      {.name = "require-gpu", .field = &Arguments::require_gpu,
       .help = "Fail if the kernel cannot be run"},
      {.name = "platforms", .field = &Arguments::platforms, .help = "Several platforms at once",
       .value = "LIST", .choices = platforms},
      {.name = "upgrade", .field = &Arguments::upgrade,
       .help = "Move to the newest releases that fit"},
      {.name = "output", .field = &Arguments::output, .help = "The bundle (default: KEY.tar.zst)",
       .value = "FILE", .letter = 'o'},
      {.name = "older-than", .field = &Arguments::older_than,
       .help = "Such as 12h or 30d (default: 30d, unless --max-size is given)", .value = "AGE"},
      {.name = "max-size", .field = &Arguments::max_size,
       .help = "Remove the longest unused until this is left, such as 10G", .value = "SIZE"},
  };
  return options;
}

}  // namespace

const Options& global_options() {
  static const Options options = {
      {.name = "cache-dir", .field = &Arguments::cache_dir, .help = "Where toolkits are kept",
       .value = "DIR", .variable = "MINICTK_CACHE_DIR"},
      {.name = "mirror", .field = Option::WholeValues{&Arguments::mirrors},
       .help = "The place that holds cuda/redist/, instead of NVIDIA's server; repeatable",
       .value = "URL|DIR", .variable = "MINICTK_MIRROR"},
      {.name = "offline", .field = &Arguments::offline,
       .help = "Use no network; local folders still serve", .variable = "MINICTK_OFFLINE"},
      {.name = "refresh", .field = &Arguments::refresh,
       .help = "Choose the release, the source, the compiler and the driver anew"},
      {.name = "shared-cache", .field = &Arguments::shared_cache,
       .help = "Read and write bundles in a folder, over HTTP, or at s3://BUCKET/PREFIX",
       .value = "DIR|URL", .variable = "MINICTK_SHARED_CACHE"},
      {.name = "shared-cache-read-only", .field = &Arguments::shared_cache_read_only,
       .help = "Never write to the shared cache", .variable = "MINICTK_SHARED_CACHE_READ_ONLY"},
      {.name = "jobs", .field = Option::Number{&Arguments::jobs, 1, 1024},
       .help = "Decoding threads (default: the cores that this process may use)", .value = "N",
       .variable = "MINICTK_JOBS", .letter = 'j'},
      {.name = "timeout", .field = Option::Number{&Arguments::timeout, 1, 86'400},
       .help = "Give up a request after this long with next to no data (default: 30)",
       .value = "SECONDS"},
      {.name = "retries", .field = Option::Number{&Arguments::retries, 0, 1000},
       .help = "Further tries after a failure (default: 4)", .value = "N"},
      {.name = "locked", .field = &Arguments::locked,
       .help = "Fail if minictk.lock is missing or no longer fits the request"},
      {.name = "json", .field = &Arguments::json, .help = "Print the result as JSON"},
      {.name = "quiet", .field = &Arguments::quiet,
       .help = "Print only the result, warnings and errors", .letter = 'q'},
      {.name = "verbose", .field = &Arguments::verbose, .help = "Print every note, and each HTTP request",
       .letter = 'v'},
  };
  return options;
}
// clang-format on

const Options& choosing_options() {
  static const auto options = [] {
    Options all;
    for (const auto& option : project::spec_options()) {
      const auto field =
          std::visit([](auto member) { return Option::Field(member); }, option.field);
      all.push_back({option.name, field, option.help, option.value, option.variable, option.letter,
                     option.choices});
    }
    for (const auto& row : subset_rows)
      all.push_back(
          {.name = row.name, .field = row.subset, .help = row.help, .variable = row.variable});
    all.push_back(
        {.name = "for",
         .field = Option::WholeValues{&Arguments::programs},
         .help = "Take what this program, library, folder or Python environment loads; repeatable",
         .value = "PATH"});
    all.push_back({.name = "platform",
                   .field = &Arguments::platform,
                   .help = "Default: this machine",
                   .value = "PLATFORM",
                   .variable = "MINICTK_PLATFORM",
                   .choices = platforms});
    all.push_back({.name = "python",
                   .field = &Arguments::python,
                   .help = "The environment, or its python, whose torch is meant",
                   .value = "PATH",
                   .variable = "MINICTK_PYTHON"});
    all.push_back({.name = "lock-file",
                   .field = &Arguments::lock_file,
                   .help = "Use this lock, and no project file but the one beside it",
                   .value = "FILE"});
    return all;
  }();
  return options;
}

const Option& option_named(std::string_view name) {
  for (const auto* options : {&other_options(), &choosing_options(), &global_options()}) {
    const auto found = std::ranges::find(*options, name, &Option::name);
    if (found != options->end()) return *found;
  }
  throw std::logic_error(fmt::format("no option is named {}", name));
}

void Option::assign(Arguments& arguments, const std::string& text) const {
  if (!trim(text).empty()) std::visit(Assignment{arguments, name, text, value == "LIST"}, field);
}

void Option::assign_variable(Arguments& arguments, const std::string& text) const {
  const bool lists_places = std::holds_alternative<WholeValues>(field);
  try {
    for (const auto& one : lists_places ? select::split_places(text) : Strings{text})
      assign(arguments, one);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{}: {}", variable, error.what()), error.hint());
  }
}

}  // namespace minictk::cli
