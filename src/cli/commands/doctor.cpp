#include "minictk/check/examine.hpp"
#include "minictk/cli/commands.hpp"

namespace minictk::cli {

void run_doctor(const Invocation& invocation) {
  const auto checks = check::examine(invocation.context, [&](const toolkit::Toolkit& toolkit) {
    return invocation.activation_command(toolkit);
  });
  invocation.report(checks);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "the fixes are listed above");
}

}  // namespace minictk::cli
