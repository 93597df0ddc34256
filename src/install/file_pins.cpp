#include "minictk/install/file_pins.hpp"

#include <fmt/format.h>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/install/pipeline.hpp"

namespace minictk::install {

void pin_files(const source::Mirrors& mirrors, const store::Cache& cache,
               cuda::Selection& selection, unsigned threads) {
  std::vector<cuda::Artifact> unpinned;
  std::vector<cuda::FilePins*> their_pins;
  std::uint64_t bytes = 0;
  for (auto& artifact : selection.artifacts) {
    auto& pins = artifact.locked ? *artifact.locked : artifact.locked.emplace();
    if (pins.contains(selection.least_subset_of(artifact))) continue;
    unpinned.push_back(artifact);
    their_pins.push_back(&pins);
    bytes += artifact.size;
  }
  if (unpinned.empty()) return;

  mirrors.progress().note(fmt::format("pinning the files of {} archives for {}, {}",
                                      unpinned.size(), selection.platform.name, human_size(bytes)));
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, mirrors.progress());
  const auto unpacked =
      download_and_unpack(mirrors, cache, unpinned, {.selection = selection, .threads = threads});
  for_each_parallel(unpinned.size(), threads, [&](std::size_t i) {
    const auto& entry = unpacked[i].entry;
    const auto pin = [&](Subset subset) {
      (*their_pins[i])[subset] = kept_files_digest(entry.files(), entry.members, subset);
    };
    pin(selection.least_subset_of(unpinned[i]));
    if (selection.is_slim() && unpinned[i].role == cuda::Artifact::Role::library)
      pin(Subset::link_only);
  });
}

}  // namespace minictk::install
