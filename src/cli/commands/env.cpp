#include <fmt/format.h>

#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

using toolkit::Format;

Format format_of(const Invocation& invocation) {
  if (!invocation.arguments.format.empty())
    return toolkit::parse_format(trim(invocation.arguments.format));
  if (invocation.arguments.json) return Format::json;
  return invocation.prefers_powershell() ? Format::powershell : Format::sh;
}

toolkit::Exports exports_of(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto activated = select::activate(invocation.context, toolkit);
  invocation.say_ready_after_download(toolkit, select::titles_of(activated.environment.tools));
  return activated.exports;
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
  const auto toolkit = select::locate(invocation.context, select::Intent::use).toolkit;
  auto exports = exports_of(invocation, toolkit);
  append("GITHUB_ENV", toolkit::render(exports, Format::github));
  append("GITHUB_PATH", toolkit::github_path_lines(exports));
  append("GITHUB_OUTPUT", toolkit::render({{"CUDA_PATH", os::native(toolkit.root)},
                                           {"cuda", toolkit.tree.version.label()},
                                           {"key", toolkit.tree.key()}},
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
  auto& context = invocation.context;
  const auto format = format_of(invocation);
  if (invocation.arguments.unset) {
    print_unset(invocation, format);
    return;
  }
  if (toolkit::is_for_elsewhere(format)) {
    print(toolkit::render(select::activate_elsewhere(context, format), format));
    return;
  }

  select::refuse_place_for(context, format);
  if (format == Format::github)
    invocation.report(Json::parse(toolkit::render(append_for_github(invocation), Format::json)),
                      "");

  else
    print(toolkit::render(
        exports_of(invocation, select::locate(context, select::Intent::use).toolkit), format));
}

}  // namespace minictk::cli
