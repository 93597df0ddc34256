#include "minictk/check/cmake_folders.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/in_use.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/on_demand.hpp"

namespace minictk::cli {

void run_run(const Invocation& invocation) {
  auto& context = invocation.context;
  auto command = invocation.arguments.operands;
  context.skip_earlier_remarks();
  if (invocation.arguments.prefix.empty()) select::refuse_unknown_program(context, command.front());
  const auto toolkit = select::locate(context, select::Intent::use).toolkit;
  const auto activated = select::activate(context, toolkit);
  activated.environment.keep_across_exec();
  const auto variables = select::variables_for_command(context, activated);
  select::heed(context,
               check::find_stale_cmake_folders(toolkit, context.decision(), command, variables));
  command.front() = select::program_to_run(context, toolkit, command.front(), variables);
  invocation.say_ready_after_download(toolkit, select::titles_of(activated.environment.tools));
  context.remember_remarks();
  select::remember_run(toolkit, context.decision(), context.cache());
  context.close_connections();
  if (!select::must_look_after_command(context, toolkit)) os::become(command, variables);
  os::become_and_then(command, variables, [&] { select::supply_built_programs(context, toolkit); });
}

}  // namespace minictk::cli
