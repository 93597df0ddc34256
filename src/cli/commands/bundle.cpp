#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"

namespace minictk::cli {

void run_pack(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  auto installer = invocation.installer(mirrors);
  const auto pack = [&](const cuda::Selection& selection) {
    const auto& output = invocation.settings.output;
    const auto file = invocation.path_of(output.empty() ? selection.key() + ".tar.zst" : output);
    installer.pack(selection, file);
    invocation.report({{"file", os::native(file)}, {"key", selection.key()}},
                      os::native(file) + "\n");
  };
  if (const auto toolkit = open_prefix(invocation))
    pack(toolkit->selection);
  else
    Chooser(invocation, mirrors).with_selection(pack);
}

void run_restore(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto bundle = invocation.path_of(invocation.settings.operands.front());
  const auto toolkit = invocation.bare_installer(mirrors).restore(bundle);
  const auto& selection = toolkit.selection;
  const auto root = os::native(toolkit.root);
  invocation.report({{"cuda", selection.cuda.label()},
                     {"platform", selection.platform.name},
                     {"key", selection.key()},
                     {"root", root}},
                    root + "\n");
}

}  // namespace minictk::cli
