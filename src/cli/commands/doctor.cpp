#include "minictk/check/doctor.hpp"

#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {
namespace {

check::Checks examine(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto mirrors = invocation.mirrors();
  const auto in_use = invocation.bare_installer(mirrors).hold(toolkit.root);
  return check::diagnose(setup_of(invocation, toolkit), invocation.variables,
                         activation_command(invocation, toolkit));
}

// One that the store can make is worth making; no archive is downloaded for it.
check::Checks examine_absent(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto selection = Chooser(invocation, mirrors).select();
  if (invocation.installer(mirrors).plan_downloads(selection).empty())
    return examine(invocation, obtain(invocation));
  return {{"files", check::Check::Status::warning,
           selection.description() + " is not fetched yet, so no build was tried",
           "run `minictk fetch` with the same options, and ask again"},
          check::check_driver(host::find_driver(invocation.variables), selection.cuda)};
}

}  // namespace

void run_doctor(const Invocation& invocation) {
  const auto gone = check::check_active_toolkit(invocation.variables);
  const auto present = find_present(invocation);
  check::Checks checks;
  if (present)
    checks = examine(invocation, *present);
  else if (!gone || invocation.settings.name_a_toolkit())
    checks = examine_absent(invocation);
  if (gone) checks.insert(checks.begin(), *gone);
  print_checks(checks, invocation.settings.json);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "a build or its programs would fail here",
                "each failed check has its fix beneath it");
}

}  // namespace minictk::cli
