#include "minictk/check/self_test.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/select/last_run.hpp"

namespace minictk::cli {

void run_test(const Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto toolkit = select::toolkit_to_test(invocation.context);
  const auto setup = invocation.setup_of(toolkit, select::Purpose::build);
  invocation.say_ready_after_download(toolkit);
  check::Checks checks;
  invocation.console.show_while("testing the toolkit", [&] { checks = check::self_test(setup); });
  checks = check::with_requirements(
      checks, {.compiler = arguments.require_compiler, .gpu = arguments.require_gpu});
  if (const auto untested = check::why_untested(checks); untested && !arguments.require_compiler)
    invocation.console.warn("nothing could be tested: " + *untested);

  invocation.report(checks);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "the self-test failed", "`minictk doctor` looks for the cause");
}

}  // namespace minictk::cli
