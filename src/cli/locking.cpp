#include "minictk/cli/locking.hpp"

#include <fmt/format.h>

#include "minictk/install/file_pins.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::cli {
namespace {

std::vector<cuda::Platform> platforms_to_lock(const Chooser& chooser, const Settings& settings) {
  auto platforms = chooser.platforms();
  const auto& earlier = chooser.lock();
  // --platform names this job's platform, and says nothing against the others.
  if (!earlier || settings.platform.empty() || !settings.platforms.empty()) return platforms;
  for (const auto& selection : earlier->selections) {
    if (selection.platform != platforms.front()) platforms.push_back(selection.platform);
  }
  return platforms;
}

void add_file_pins(project::LockFile& lock, const Invocation& invocation,
                   const source::Mirrors& mirrors) {
  for (auto& selection : lock.selections) {
    auto part = selection;
    if (!part.is_slim()) part.subset = Subset::link_only;
    try {
      install::pin_files(mirrors, invocation.cache(), part,
                         invocation.settings.jobs.value_or(os::usable_cores()));
      selection.artifacts = part.artifacts;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable) throw;
      invocation.console.warn(fmt::format(
          "{}; until `minictk lock --{}` can read them, the archives for {} are fetched whole",
          error.what(), row_of(part.subset).name, part.platform.name));
    }
  }
}

}  // namespace

LockUpdate LockUpdate::plan(const Invocation& invocation, const Chooser& chooser,
                            const source::Mirrors& mirrors) {
  const auto& settings = invocation.settings;
  const auto& earlier = chooser.lock();
  project::LockFile next{.request = chooser.spec().without({"link-only"}).normalized(),
                         .selections = chooser.select_each(platforms_to_lock(chooser, settings))};
  const bool wants_file_pins =
      chooser.spec().subset() != Subset::all || (earlier && earlier->pins_files());
  if (wants_file_pins && !settings.locked && !settings.dry_run)
    add_file_pins(next, invocation, mirrors);
  const bool is_up_to_date =
      earlier && earlier->pins_the_same(next) &&
      (settings.locked || earlier->is_request_guessed || earlier->request == next.request);
  const auto path = invocation.lock_path();
  if (!is_up_to_date && settings.locked)
    throw Error(ErrorKind::request, os::native(path) + " would change",
                "run the command without --locked");
  return {path, earlier, std::move(next), !is_up_to_date};
}

void LockUpdate::write(Console& console, bool warn_of_losses) const {
  if (!is_needed) {
    console.note(os::native(path) + " is up to date");
    return;
  }
  os::write_file(path, next.to_text(), os::Sync::yes);
  // What a killed writer left. This one is the only writer now.
  for (const auto& name : os::list_folder(path.parent())) {
    if (os::Scratch::is_name_for(path, name)) os::remove_file(path.parent() / name);
  }
  if (earlier && warn_of_losses) {
    for (const auto& loss : earlier->losses_in(next)) console.warn(loss);
  }
  for (const auto& selection : next.selections)
    console.note(fmt::format("locked CUDA {} for {}: {} archives", selection.cuda.label(),
                             selection.platform.name, selection.artifacts.size()));
}

os::TransientLock lock_for_writing(const Invocation& invocation) {
  return {invocation.lock_path() + ".writing", "another minictk that is writing the lock",
          invocation.console};
}

}  // namespace minictk::cli
