#include "minictk/install/file_pins.hpp"

#include <fmt/format.h>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/install/pipeline.hpp"

namespace minictk::install {
namespace {

cuda::FilePins& pins_of(cuda::Artifact& artifact) {
  return artifact.locked ? *artifact.locked : artifact.locked.emplace();
}

void pin(cuda::Artifact& artifact, const store::Entry& entry, Subset subset) {
  if (!pins_of(artifact).contains(subset))
    pins_of(artifact)[subset] = kept_files_digest(entry.files(), entry.members, subset);
}

}  // namespace

void pin_files(const source::Mirrors& mirrors, const store::Cache& cache, Subset subset,
               cuda::Selection& selection, unsigned threads) {
  auto part = selection;
  part.subset = subset;
  std::vector<cuda::Artifact> unpinned;
  std::vector<cuda::Artifact*> in_selection;
  std::uint64_t bytes = 0;
  for (auto& artifact : selection.artifacts) {
    if (!artifact.is_archive() || pins_of(artifact).contains(part.least_subset_of(artifact)))
      continue;
    unpinned.push_back(artifact);
    in_selection.push_back(&artifact);
    bytes += artifact.size;
  }
  if (unpinned.empty()) return;

  mirrors.progress().note(fmt::format("pinning the files of {} archives for {}, {}",
                                      unpinned.size(), selection.platform.name, human_size(bytes)));
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, mirrors.progress());
  const auto unpacked =
      download_and_unpack(mirrors, cache, unpinned, {.selection = part, .threads = threads});
  for_each_parallel(unpinned.size(), threads, [&](std::size_t i) {
    for (const auto& row : subset_rows) {
      if (includes(subset, row.subset))
        pin(*in_selection[i], unpacked[i].entry, cuda::subset_for(unpinned[i].role, row.subset));
    }
  });
}

void pin_stored_files(const store::Cache& cache, cuda::Selection& selection, unsigned threads) {
  if (!cache.is_ours()) return;
  Progress silent;
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, silent);
  for_each_parallel(selection.artifacts.size(), threads, [&](std::size_t i) {
    auto& artifact = selection.artifacts[i];
    if (!is_worth_reading_in_part(artifact)) return;
    for (const auto& row : subset_rows) {
      if (pins_of(artifact).contains(row.subset)) continue;
      if (const auto entry = store::find_entry(cache, artifact.sha256, row.subset))
        pin(artifact, *entry, row.subset);
    }
  });
}

}  // namespace minictk::install
