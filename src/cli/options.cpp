#include "minictk/cli/options.hpp"

#include <fmt/format.h>

#include "minictk/base/error.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

constexpr std::string_view platforms =
    "linux-64 linux-aarch64 linux-tegra linux-ppc64le win-64 win-arm64";
constexpr std::string_view components =
    "nvcc cudart nvrtc cccl nvjitlink cublas cufft curand cusolver cusparse npp nvjpeg cupti nvtx "
    "nvml cuobjdump cudnn nccl";

Strings values_in_variable(const Option& option, const std::string& text) {
  if (option.value.empty())
    return contains({"0", "false", "no", "off"}, lower_case(trim(text))) ? Strings()
                                                                         : Strings{text};
  // A folder's name may have spaces and commas of its own.
  const bool is_list =
      option.name == "mirror" && !text.empty() && !os::is_folder(os::absolute(text));
  return is_list ? split(text, ", \t\r\n") : Strings{text};
}

}  // namespace

const Options& global_options() {
  static const Options options = {
      {"cache-dir", "DIR", "Where toolkits are kept", "MINICTK_CACHE_DIR"},
      {"mirror", "URL|DIR",
       "The place that holds cuda/redist/, instead of NVIDIA's server; repeatable",
       "MINICTK_MIRROR"},
      {"offline", "", "Use no network; local folders still serve", "MINICTK_OFFLINE"},
      {"refresh", "", "Ask again for the release list and manifests"},
      {"shared-cache", "DIR|URL",
       "Read and write bundles in a folder, over HTTP, or at s3://BUCKET/PREFIX",
       "MINICTK_SHARED_CACHE"},
      {"shared-cache-read-only", "", "Never write to the shared cache",
       "MINICTK_SHARED_CACHE_READ_ONLY"},
      {"jobs", "N", "Decoding threads (default: the cores that this process may use)",
       "MINICTK_JOBS", 'j'},
      {"timeout", "SECONDS", "Give up a request after this long without a byte (default: 30)"},
      {"retries", "N", "Further tries after a failure (default: 4)"},
      {"locked", "", "Fail if minictk.lock is missing or no longer fits the request"},
      {"json", "", "Print the result as JSON"},
      {"quiet", "", "Print only the result, warnings and errors", "", 'q'},
      {"verbose", "", "Print each request too", "", 'v'},
  };
  return options;
}

Options selection_options_and(const Options& more) {
  Options options = {
      {"cuda", "VERSION", "12.9.1, 12.9, 12, latest, or driver", "MINICTK_CUDA", 0,
       "latest driver"},
      {"platform", "PLATFORM", "Default: this machine", "MINICTK_PLATFORM", 0, platforms},
      {"components", "LIST", "Replace the default set of components", "MINICTK_COMPONENTS", 'c',
       components},
      {"with", "LIST", "Add components or products, such as cublas or cudnn@9", "", 0, components},
      {"no-deps", "", "Take only what is named"},
      {"skip-missing", "", "Go on without components that this release or platform lacks"},
      {"slim", "", "Leave out .alt twins, and static libraries that have a shared twin"},
      {"target", "PLATFORM", "Cross-compile: this machine's tools with PLATFORM's libraries", "", 0,
       "linux-aarch64 linux-tegra"},
      {"no-patch-glibc", "", "Leave crt/math_functions.h as NVIDIA ships it"},
      {"lock-file", "FILE", "Use this lock, and no project file but the one beside it"},
  };
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

const Option& prefix_option() {
  static const Option option{"prefix", "DIR", "The toolkit's folder, instead of one in the cache"};
  return option;
}

const Option& link_mode_option() {
  static const Option option{
      "link-mode", "MODE", "auto (reflink, else hard link, else copy) or copy", "", 0, "auto copy"};
  return option;
}

const Option& platforms_option() {
  static const Option option{"platforms", "LIST", "Several platforms at once", "", 0, platforms};
  return option;
}

void Arguments::add(const Option& option, Strings values, const os::Variables& variables) {
  const auto is_blank = [](const std::string& value) { return trim(value).empty(); };
  std::erase_if(values, is_blank);
  if (values.empty() && !option.variable.empty()) {
    values = values_in_variable(option, variables.get(std::string(option.variable)));
    std::erase_if(values, is_blank);
    from_variables_.emplace_back(option.name);
  }
  if (!values.empty()) values_[std::string(option.name)] = std::move(values);
}

Strings Arguments::values(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? Strings() : found->second;
}

std::string Arguments::value(std::string_view name) const {
  return has(name) ? values(name).back() : "";
}

std::optional<unsigned> Arguments::number(std::string_view name, unsigned least,
                                          unsigned most) const {
  if (!has(name)) return std::nullopt;
  const auto parsed = parse_number(trim(value(name)));
  if (parsed && *parsed >= least && *parsed <= most) return static_cast<unsigned>(*parsed);
  throw Error(ErrorKind::request, fmt::format("--{} cannot be {}", name, in_quotes(value(name))),
              fmt::format("give a whole number from {} to {}", least, most));
}

std::string Arguments::as_typed(const Options& options) const {
  std::string line;
  for (const auto& option : options) {
    for (const auto& given :
         contains(from_variables_, option.name) ? Strings() : values(option.name)) {
      line += fmt::format(" --{}{}", option.name,
                          option.value.empty() ? "" : " " + toolkit::shell_word(given));
    }
  }
  return line;
}

}  // namespace minictk::cli
