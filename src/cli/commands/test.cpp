#include "minictk/check/examine.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/select/last_run.hpp"

namespace minictk::cli {

void run_test(const Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto toolkit = select::toolkit_to_test(invocation.context);
  const auto setup = check::setup_of(invocation.context, toolkit, select::Purpose::build);
  invocation.say_ready_after_download(toolkit, setup.fetched_compiler);
  const auto checks =
      check::test(invocation.context, setup,
                  {.compiler = arguments.require_compiler, .gpu = arguments.require_gpu});
  invocation.report(checks);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "the self-test failed", "`minictk doctor` looks for the cause");
}

}  // namespace minictk::cli
