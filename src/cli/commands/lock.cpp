#include <fmt/format.h>

#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"

namespace minictk::cli {

void run_lock(const Invocation& invocation) {
  Chooser chooser(invocation);
  const auto& earlier = chooser.wishes().lock();
  auto platforms = chooser.wishes().platforms();
  for (const auto& selection : earlier ? earlier->selections : std::vector<cuda::Selection>()) {
    if (std::ranges::find(platforms, selection.platform) != platforms.end()) continue;
    // --platform names this job's platform, and says nothing against the others.
    if (invocation.arguments.has("platform") && !invocation.arguments.has("platforms"))
      platforms.push_back(selection.platform);
    else
      invocation.console.warn(fmt::format(
          "{} is no longer among the platforms, so its pins are dropped", selection.platform.name));
  }
  const install::LockFile lock{chooser.select_each(platforms)};
  const auto& path = chooser.wishes().lock_path();
  if (earlier && earlier->to_text() == lock.to_text()) {
    invocation.console.note(os::native(path) + " is up to date");
    return;
  }
  if (invocation.arguments.has("locked"))
    throw Error(ErrorKind::request, os::native(path) + " would change",
                "run `minictk lock` without --locked");
  os::write_file(path, lock.to_text());
  for (const auto& selection : lock.selections) {
    invocation.console.note(fmt::format("locked CUDA {} for {}: {} archives",
                                        selection.cuda.label(), selection.platform.name,
                                        selection.artifacts.size()));
  }
}

}  // namespace minictk::cli
