#include "minictk/check/doctor.hpp"

#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {

void run_doctor(const Invocation& invocation) {
  const auto present = find_present(invocation);
  const auto toolkit = present ? *present : obtain(invocation);
  const auto checks =
      check::diagnose(toolkit, host_compiler_for(invocation, toolkit, true), invocation.variables,
                      activation_command(invocation, toolkit));
  print_checks(checks, invocation.settings.json);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "each failed check has its fix beneath it");
}

}  // namespace minictk::cli
