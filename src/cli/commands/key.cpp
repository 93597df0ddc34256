#include "minictk/cli/commands.hpp"
#include "minictk/select/requested.hpp"

namespace minictk::cli {

void run_key(const Invocation& invocation) {
  const auto key = select::requested_tree(invocation.context, invocation.context.decision()).key();
  invocation.report({{"key", key}}, key + "\n");
}

}  // namespace minictk::cli
