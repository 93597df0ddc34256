#include "minictk/cli/activation.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"

namespace minictk::cli {

void run_run(const Invocation& invocation) {
  auto toolkit = obtain(invocation);
  os::Lock in_use;
  if (!invocation.prefix()) {
    in_use =
        os::Lock::wait(invocation.cache().use_lock(toolkit.selection.key()), os::Lock::Mode::shared,
                       "`minictk cache` to finish", invocation.console);
    // It may have been pruned before the lock was taken.
    if (!toolkit.seems_present()) toolkit = obtain(invocation);
    in_use.keep_across_exec();
  }
  os::become(invocation.settings.operands,
             toolkit::with_exports(activate(invocation, toolkit), invocation.variables));
}

}  // namespace minictk::cli
