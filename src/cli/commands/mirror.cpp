#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/source/write_mirror.hpp"

namespace minictk::cli {

void run_mirror(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto folder = invocation.path_of(invocation.settings.operands.front());
  Chooser(invocation, mirrors).with_each([&](const Chooser::Selections& selections) {
    source::write_mirror(mirrors, selections, folder);
  });
  invocation.report({{"mirror", os::native(folder)}}, os::native(folder) + "\n");
}

}  // namespace minictk::cli
