#include "minictk/base/json.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"

namespace minictk::cli {

void run_pack(const Invocation& invocation) {
  Chooser chooser(invocation);
  const auto pack = [&](const cuda::Selection& selection) {
    const auto file =
        invocation.path_option("output").value_or(os::absolute(selection.key() + ".tar.zst"));
    chooser.installer().pack(selection, file);
    print(invocation.wants_json()
              ? json_text({{"file", os::native(file)}, {"key", selection.key()}})
              : os::native(file) + "\n");
  };
  if (const auto toolkit = chooser.open_prefix())
    pack(toolkit->selection);
  else
    chooser.with_selection(pack);
}

void run_restore(const Invocation& invocation) {
  Chooser chooser(invocation);

  const auto toolkit =
      chooser.installer().restore(invocation.path_of(invocation.arguments.operands.front()));
  const auto& selection = toolkit.selection;
  const auto root = os::native(toolkit.root);
  print(invocation.wants_json() ? json_text({{"cuda", selection.cuda.label()},
                                             {"platform", selection.platform.name},
                                             {"key", selection.key()},
                                             {"root", root}})
                                : root + "\n");
}

}  // namespace minictk::cli
