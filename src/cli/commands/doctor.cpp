#include "minictk/check/doctor.hpp"

#include "minictk/cli/commands.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/last_run.hpp"
#include "minictk/select/locate.hpp"

namespace minictk::cli {
namespace {

check::Checks examine(const Invocation& invocation) {
  auto& context = invocation.context;
  const auto [location, is_used_through_run] = select::locate_for_doctor(context);
  const auto& toolkit = location.toolkit;
  if (!toolkit)
    return check::diagnose_unfetched(location.selection, context.driver(),
                                     select::release_needs(context, location.selection));
  auto setup = invocation.setup_of(*toolkit, select::Purpose::look);
  setup.torch = context.torch();
  // Someone who uses `run` builds under its exports, and has nothing to activate.
  const auto& variables = is_used_through_run ? setup.variables : invocation.variables;
  const auto activate = is_used_through_run ? "build with `minictk run` again"
                                            : invocation.activation_command(*toolkit);
  check::Checks checks;
  invocation.console.show_while("trying a build",
                                [&] { checks = check::diagnose(setup, variables, activate); });
  return checks;
}

}  // namespace

void run_doctor(const Invocation& invocation) {
  const auto gone = check::check_active_toolkit(invocation.variables);
  check::Checks checks;
  if (!gone || !select::means_the_active_toolkit(invocation.context)) checks = examine(invocation);
  if (gone) checks.insert(checks.begin(), *gone);

  invocation.report(checks);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "the fixes are listed above");
}

}  // namespace minictk::cli
