#include <fmt/format.h>

#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

using toolkit::Format;

Format format_of(const Invocation& invocation) {
  if (!invocation.settings.format.empty())
    return toolkit::parse_format(trim(invocation.settings.format));
  if (invocation.settings.json) return Format::json;
  return prefers_powershell(invocation.variables) ? Format::powershell : Format::sh;
}

// With --prefix nothing is fetched: that folder is on another machine.
toolkit::Activation activation_elsewhere(const Invocation& invocation) {
  const auto& settings = invocation.settings;
  const bool wants_libraries = !settings.no_ld_library_path;
  auto toolkit = invocation.prefix() ? std::nullopt : std::optional(obtain(invocation));
  if (!toolkit && !settings.name_a_toolkit()) toolkit = open_prefix(invocation);
  if (toolkit) {
    toolkit::refuse_unusable_root(toolkit->root, os::is_windows);
    auto activation = toolkit::Activation::of(toolkit->root, toolkit->selection);
    activation.ld_library_path &= wants_libraries;
    return activation;
  }
  const auto& prefix = settings.prefix;
  const auto root =
      os::is_windows && prefix.starts_with('/') ? Path(prefix) : invocation.path_of(prefix);
  toolkit::refuse_unusable_root(root, os::is_windows);
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  const bool is_torchs = chooser.spec().means_torch();
  const auto named = chooser.is_asked() ? chooser.request().cuda.start : cuda::Version();
  return {root, named.size() >= 2 ? named : chooser.select().cuda, chooser.platform(),
          is_torchs ? Subset::link_only : chooser.spec().subset(), wants_libraries && !is_torchs};
}

toolkit::Exports exports_elsewhere(const Invocation& invocation, Format format) {
  // A dotenv file cannot refer to an old value, so it carries this machine's search paths.
  os::Variables inherited;
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH", "LDFLAGS",
                           "NVCC_APPEND_FLAGS"}) {
    if (format == Format::dotenv) inherited[name] = invocation.variables.get(name);
  }
  auto activation = activation_elsewhere(invocation);
  activation.stubs = invocation.settings.stubs;
  return toolkit::exports_for(activation, inherited);
}

toolkit::Exports append_for_github(const Invocation& invocation) {
  for (const auto* name : {"GITHUB_ENV", "GITHUB_PATH"}) {
    if (invocation.variables.get(name).empty())
      throw Error(ErrorKind::request, fmt::format("{} is not set", name),
                  "--format github is for a step of GitHub Actions");
  }
  const auto append = [&](const char* name, const std::string& lines) {
    if (invocation.variables.get(name).empty()) return;
    const auto file = os::absolute(invocation.variables.get(name));
    const auto earlier = os::read_file(file).value_or("");
    os::append_to_file(file, earlier.empty() || earlier.ends_with('\n') ? lines : "\n" + lines);
  };
  const auto toolkit = obtain(invocation);
  auto exports = activate(invocation, toolkit);
  append("GITHUB_ENV", toolkit::render(exports, Format::github));
  append("GITHUB_PATH", toolkit::github_path_lines(exports));
  append("GITHUB_OUTPUT", toolkit::render({{"CUDA_PATH", os::native(toolkit.root)},
                                           {"cuda", toolkit.selection.cuda.label()},
                                           {"key", toolkit.selection.key()}},
                                          Format::github));
  return exports;
}

void print_unset(const Invocation& invocation, Format format) {
  if (format == Format::github || toolkit::is_for_elsewhere(format))
    throw Error(ErrorKind::request, "this format cannot unset a variable", "name a shell, or json");
  const auto exports = toolkit::exports_to_leave(invocation.variables);
  if (exports.empty()) invocation.console.note("no toolkit is active");
  print(toolkit::render(exports, format));
}

}  // namespace

void run_env(const Invocation& invocation) {
  const auto format = format_of(invocation);
  if (invocation.settings.unset)
    print_unset(invocation, format);
  else if (format == Format::github)
    invocation.report(Json::parse(toolkit::render(append_for_github(invocation), Format::json)),
                      "");
  else if (toolkit::is_for_elsewhere(format))
    print(toolkit::render(exports_elsewhere(invocation, format), format));
  else
    print(toolkit::render(activate(invocation, obtain(invocation)), format));
}

}  // namespace minictk::cli
