#include "minictk/check/doctor.hpp"

#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {

void run_doctor(const Invocation& invocation) {
  Chooser chooser(invocation);
  // A toolkit that is there is examined as it is, not repaired first.
  auto found = chooser.open_prefix();
  if (!found && !invocation.arguments.has("prefix")) {
    const auto active = invocation.variables.get("MINICTK_ACTIVE_ROOT");
    const bool means_active =
        !active.empty() && !chooser.wishes().name_a_toolkit() && !chooser.wishes().lock();
    found = toolkit::Toolkit::open(means_active ? os::absolute(active)
                                                : chooser.installer().root_for(chooser.select()));
  }
  const auto toolkit = found ? *found : chooser.obtain();
  const auto checks =
      check::diagnose(toolkit, host_compiler_for(invocation, toolkit, true), invocation.variables,
                      activation_command(invocation, toolkit));
  print_checks(checks, invocation.wants_json());
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "each failed check has its fix beneath it");
}

}  // namespace minictk::cli
