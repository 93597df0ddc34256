#include "minictk/check/self_test.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/select/locate.hpp"

namespace minictk::cli {

void run_test(const Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto toolkit = select::obtain(invocation.context);
  const auto checks = check::with_requirements(
      check::self_test(invocation.setup_of(toolkit, select::Purpose::build)),
      {.compiler = arguments.require_compiler, .gpu = arguments.require_gpu});
  if (const auto untested = check::why_untested(checks); untested && !arguments.require_compiler)
    invocation.console.warn("nothing could be tested: " + *untested);

  print_checks(checks, arguments.json);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "the self-test failed", "`minictk doctor` looks for the cause");
}

}  // namespace minictk::cli
