#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"

namespace minictk::cli {

void run_key(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto key = Chooser(invocation, mirrors).select().key();
  invocation.report({{"key", key}}, key + "\n");
}

}  // namespace minictk::cli
