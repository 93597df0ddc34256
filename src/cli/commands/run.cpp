#include "minictk/check/cmake_folders.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/last_run.hpp"
#include "minictk/select/locate.hpp"

namespace minictk::cli {

void run_run(const Invocation& invocation) {
  auto& context = invocation.context;
  const auto& command = invocation.arguments.operands;
  context.skip_earlier_remarks();
  const auto toolkit = select::obtain(context);
  for (const auto& lock : toolkit.in_use) lock->keep_across_exec();
  if (context.prefix()) select::warn_if_the_project_differs(context, toolkit);

  const auto activated = select::activate(context, toolkit);
  for (const auto& lock : activated.in_use) lock->keep_across_exec();
  const auto variables = select::variables_for_command(context, activated);
  select::check_program(context, toolkit, command.front(), variables);
  for (const auto& check : check::check_cmake_folders(toolkit, os::absolute("."), command))
    invocation.console.warn(check.detail + "; " + check.fix);
  invocation.say_ready_after_download(toolkit, activated.fetched_compiler);
  context.remember_remarks();
  select::remember_run(context, toolkit);
  context.close_connections();
  os::become(command, variables);
}

}  // namespace minictk::cli
