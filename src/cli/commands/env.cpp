#include <fmt/format.h>

#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

using toolkit::Format;

Format format_of(const Invocation& invocation) {
  for (const auto* name : {"format", "shell"}) {
    if (invocation.arguments.has(name))
      return toolkit::parse_format(trim(invocation.arguments.value(name)));
  }
  if (invocation.wants_json()) return Format::json;
  return prefers_powershell(invocation.variables) ? Format::powershell : Format::sh;
}

// With --prefix nothing is fetched: that folder is on another machine.
toolkit::Activation activation_elsewhere(const Invocation& invocation, Chooser& chooser) {
  const auto& arguments = invocation.arguments;
  const bool wants_libraries = !arguments.has("no-ld-library-path");
  auto toolkit = arguments.has("prefix") ? std::nullopt : std::optional(chooser.obtain());
  if (!toolkit && !Wishes::are_typed(arguments)) toolkit = chooser.open_prefix();
  if (toolkit) {
    toolkit::refuse_unusable_root(toolkit->root, os::is_windows);
    return {toolkit->root, toolkit->selection.cuda, toolkit->selection.platform, wants_libraries};
  }
  const auto prefix = arguments.value("prefix");
  const auto root =
      os::is_windows && prefix.starts_with('/') ? Path(prefix) : invocation.path_of(prefix);
  toolkit::refuse_unusable_root(root, os::is_windows);
  const auto& wishes = chooser.wishes();
  const auto named = wishes.name_a_toolkit() && !wishes.lock()
                         ? wishes.request(wishes.platform()).cuda.start
                         : cuda::Version();
  return {root, named.size() >= 2 ? named : chooser.select().cuda, wishes.platform(),
          wants_libraries};
}

toolkit::Exports exports_elsewhere(const Invocation& invocation, Chooser& chooser, Format format) {
  // A dotenv file cannot refer to an old value, so it carries this machine's search paths.
  os::Variables inherited;
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"}) {
    if (format == Format::dotenv) inherited[name] = invocation.variables.get(name);
  }
  return toolkit::exports_for(activation_elsewhere(invocation, chooser), inherited);
}

void append_for_github(const Invocation& invocation, Chooser& chooser) {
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
  const auto toolkit = chooser.obtain();
  const auto exports = activate(invocation, toolkit);
  append("GITHUB_ENV", toolkit::render(exports, Format::github));
  append("GITHUB_PATH", toolkit::github_path_lines(exports));
  append("GITHUB_OUTPUT", toolkit::render({{"CUDA_PATH", os::native(toolkit.root)},
                                           {"cuda", toolkit.selection.cuda.label()},
                                           {"key", toolkit.selection.key()}},
                                          Format::github));
}

}  // namespace

void run_env(const Invocation& invocation) {
  const auto format = format_of(invocation);
  Chooser chooser(invocation);
  if (format == Format::github)
    append_for_github(invocation, chooser);
  else
    print(toolkit::render(toolkit::is_for_elsewhere(format)
                              ? exports_elsewhere(invocation, chooser, format)
                              : activate(invocation, chooser.obtain()),
                          format));
}

}  // namespace minictk::cli
