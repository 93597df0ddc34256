#include "minictk/check/self_test.hpp"
#include "minictk/cli/activation.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {

void run_test(const Invocation& invocation) {
  const auto toolkit = obtain(invocation);
  auto checks = check::self_test(setup_of(invocation, toolkit));
  const auto untested = check::why_untested(checks);
  if (untested && invocation.settings.require_compiler) {
    checks.front().status = check::Check::Status::failed;
    checks.front().detail += ", and --require-compiler was given";
  } else if (untested) {
    invocation.console.warn("nothing could be tested: " + *untested);
  }
  for (auto& check : checks) {
    if (invocation.settings.require_gpu && check.name == "vector-add-run" &&
        check.status == check::Check::Status::skipped) {
      check.status = check::Check::Status::failed;
      check.detail += ", and --require-gpu was given";
    }
  }
  print_checks(checks, invocation.settings.json);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "the self-test failed", "`minictk doctor` looks for the cause");
}

}  // namespace minictk::cli
