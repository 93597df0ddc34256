#include "minictk/cli/invocation.hpp"

#include <fmt/format.h>

#include "minictk/cli/checks.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {

void Invocation::report(const Json& json, std::string_view text) const {
  print(arguments.json ? json_text(json) : text);
}

void Invocation::report(const check::Checks& checks) const {
  report(checks_json(checks), checks_text(checks, Terminal::of(os::Stream::output, variables)));
}

void Invocation::say_ready(const toolkit::Toolkit& toolkit, const Strings& tools) const {
  console.ready(toolkit.tree.summary() + (tools.empty() ? "" : ", with " + join(tools, " and ")));
}

void Invocation::say_ready_after_download(const toolkit::Toolkit& toolkit,
                                          const Strings& tools) const {
  if (console.has_downloaded()) say_ready(toolkit, tools);
}

// Only Git Bash and its kin set MSYSTEM.
bool Invocation::prefers_powershell() const {
  return os::is_windows && variables.get("MSYSTEM").empty();
}

std::string Invocation::activation_command(const toolkit::Toolkit& toolkit) const {
  const auto options = context.prefix() ? " --prefix " + toolkit::shell_word(toolkit.root.text())
                                        : arguments.as_typed;
  // Between single quotes, PowerShell doubles a single quote.
  if (prefers_powershell())
    return fmt::format("minictk env{} | Out-String | Invoke-Expression",
                       replace_all(options, R"('\'')", "''"));
  if (variables.get("SHELL").ends_with("/fish"))
    return fmt::format("minictk env{} --format fish | source", options);
  return fmt::format("eval \"$(minictk env{})\"", options);
}

}  // namespace minictk::cli
