#include "minictk/select/supply.hpp"

#include "minictk/cli/commands.hpp"

namespace minictk::cli {

void run_supply(const Invocation& invocation) {
  const auto root = select::supply(invocation.arguments.operands.front(), invocation.context);
  if (!root.empty()) invocation.report({{"root", root}}, root + "\n");
}

}  // namespace minictk::cli
