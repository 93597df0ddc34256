#include "minictk/check/examine.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/select/environment.hpp"
#include "minictk/select/locate.hpp"

namespace minictk::cli {

void run_test(const Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto toolkit = select::locate(invocation.context, select::Intent::test).toolkit;
  const auto setup = check::setup_of(invocation.context, toolkit, select::Purpose::build);
  invocation.say_ready_after_download(toolkit, select::titles_of(setup.tools));
  const auto checks =
      check::test(invocation.context, setup,
                  {.compiler = arguments.require_compiler, .gpu = arguments.require_gpu});
  invocation.report(checks);
  if (check::has_failure(checks))
    throw Error(ErrorKind::check, "the self-test failed", "`minictk doctor` looks for the cause");
}

}  // namespace minictk::cli
