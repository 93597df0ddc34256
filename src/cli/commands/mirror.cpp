#include "minictk/cli/commands.hpp"
#include "minictk/select/transfer.hpp"

namespace minictk::cli {

void run_mirror(const Invocation& invocation) {
  const auto folder = invocation.context.path_of(invocation.arguments.operands.front());
  select::write_mirror(invocation.context, folder);
  invocation.report({{"mirror", os::native(folder)}}, os::native(folder) + "\n");
}

}  // namespace minictk::cli
