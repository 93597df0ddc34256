#include "minictk/cli/commands.hpp"
#include "minictk/select/transfer.hpp"

namespace minictk::cli {

void run_pack(const Invocation& invocation) {
  const auto [file, key] = select::pack(invocation.context, invocation.arguments.output);
  invocation.report({{"file", os::native(file)}, {"key", key}}, os::native(file) + "\n");
}

void run_restore(const Invocation& invocation) {
  auto& context = invocation.context;
  const auto toolkit =
      select::restore(context, context.path_of(invocation.arguments.operands.front()));
  const auto& tree = toolkit.tree;
  const auto root = os::native(toolkit.root);
  invocation.report({{"cuda", tree.version.label()},
                     {"platform", tree.platform.name},
                     {"key", tree.key()},
                     {"root", root}},
                    root + "\n");
}

}  // namespace minictk::cli
