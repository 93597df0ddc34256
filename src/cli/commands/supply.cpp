#include "minictk/select/supply.hpp"

#include "minictk/cli/commands.hpp"

namespace minictk::cli {

void run_supply(const Invocation& invocation) {
  select::supply(invocation.arguments.operands.front(), invocation.variables, invocation.console);
}

}  // namespace minictk::cli
