#include "minictk/check/doctor.hpp"

#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/locate.hpp"

namespace minictk::cli {
namespace {

check::Checks examine(const Invocation& invocation) {
  const auto location = select::locate_and_assemble(invocation.context);
  const auto& toolkit = location.toolkit;
  if (!toolkit)
    return check::diagnose_unfetched(location.selection, invocation.context.driver(),
                                     select::release_needs(invocation.context, location.selection));
  auto setup = invocation.setup_of(*toolkit, select::Purpose::look);
  setup.torch = invocation.context.torch();
  return check::diagnose(setup, invocation.variables, invocation.activation_command(*toolkit));
}

}  // namespace

void run_doctor(const Invocation& invocation) {
  const auto gone = check::check_active_toolkit(invocation.variables);
  check::Checks checks;
  if (!gone || !select::means_the_active_toolkit(invocation.context)) checks = examine(invocation);
  if (gone) checks.insert(checks.begin(), *gone);

  print_checks(checks, invocation.arguments.json);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "each failed check has its fix beneath it");
}

}  // namespace minictk::cli
