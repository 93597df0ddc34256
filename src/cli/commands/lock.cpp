#include <fmt/format.h>

#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/install/file_pins.hpp"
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
          error.what(), subset_name(part.subset), part.platform.name));
    }
  }
}

}  // namespace

void run_lock(const Invocation& invocation) {
  const auto& settings = invocation.settings;
  auto& console = invocation.console;
  const auto path = invocation.lock_path();
  const auto name = os::native(path);
  // Taken before the file is read, so that a second writer builds on the first one's work.
  const os::TransientLock writing(path + ".writing", "another `minictk lock`", console);
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  const auto& earlier = chooser.lock();
  project::LockFile lock{.request = chooser.spec().without({"link-only"}).normalized(),
                         .selections = chooser.select_each(platforms_to_lock(chooser, settings))};

  const bool wants_file_pins =
      chooser.spec().subset() != Subset::all || (earlier && earlier->pins_files());
  if (wants_file_pins && !settings.locked) add_file_pins(lock, invocation, mirrors);
  const bool is_up_to_date =
      earlier && earlier->pins_the_same(lock) &&
      (settings.locked || earlier->is_request_guessed || earlier->request == lock.request);
  if (!is_up_to_date && settings.locked)
    throw Error(ErrorKind::request, name + " would change", "run `minictk lock` without --locked");
  if (is_up_to_date) {
    console.note(name + " is up to date");
  } else {
    os::write_file(path, lock.to_text(), os::Sync::yes);
    if (earlier) {
      for (const auto& loss : earlier->losses_in(lock)) console.warn(loss);
    }
  }
  Json platforms;
  for (const auto& selection : lock.selections) {
    const auto& platform = selection.platform.name;
    platforms[std::string(platform)] = {{"cuda", selection.cuda.label()}, {"key", selection.key()}};
    if (!is_up_to_date)
      console.note(fmt::format("locked CUDA {} for {}: {} archives", selection.cuda.label(),
                               platform, selection.artifacts.size()));
  }
  invocation.report({{"lock", name}, {"changed", !is_up_to_date}, {"platforms", platforms}}, "");
}

}  // namespace minictk::cli
