#include "minictk/install/subset_digests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/install/pipeline.hpp"

namespace minictk::install {
namespace {

cuda::SubsetDigests& digests_of(cuda::Artifact& artifact) {
  return artifact.locked ? *artifact.locked : artifact.locked.emplace();
}

void add_digest(cuda::Artifact& artifact, const store::Entry& entry, Subset subset) {
  if (!digests_of(artifact).contains(subset))
    digests_of(artifact)[subset] = kept_files_digest(entry.files(), entry.members, subset);
}

}  // namespace

void add_subset_digests(const source::Mirrors& mirrors, const store::Cache& cache,
                        const std::vector<Subset>& subsets, cuda::Tree& tree, unsigned threads) {
  auto part = tree;
  part.subset = subsets.front();
  for (const auto subset : subsets) {
    while (!includes(part.subset, subset)) part.subset = row_of(part.subset).parent;
  }
  std::vector<cuda::Artifact> lacking;
  std::vector<cuda::Artifact*> in_tree;
  std::uint64_t bytes = 0;
  for (auto& artifact : tree.artifacts) {
    const auto has_digest = [&](Subset subset) {
      return digests_of(artifact).contains(cuda::subset_for(artifact.role, subset));
    };
    if (!artifact.is_archive() || std::ranges::all_of(subsets, has_digest)) continue;
    lacking.push_back(artifact);
    in_tree.push_back(&artifact);
    bytes += artifact.size;
  }
  if (lacking.empty()) return;

  mirrors.progress().note(fmt::format("pinning the files of {} archives for {}, {}", lacking.size(),
                                      tree.platform.name, human_size(bytes)));
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, mirrors.progress());
  const auto unpacked =
      download_and_unpack(mirrors, cache, lacking, {.tree = part, .threads = threads});
  for_each_parallel(lacking.size(), threads, [&](std::size_t i) {
    for (const auto& row : subset_rows) {
      if (includes(part.subset, row.subset))
        add_digest(*in_tree[i], unpacked[i].entry, cuda::subset_for(lacking[i].role, row.subset));
    }
  });
}

void add_digests_of_stored_files(const store::Cache& cache, cuda::Tree& tree, unsigned threads) {
  if (!cache.is_ours()) return;
  Progress silent;
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, silent);
  for_each_parallel(tree.artifacts.size(), threads, [&](std::size_t i) {
    auto& artifact = tree.artifacts[i];
    if (!is_worth_reading_in_part(artifact)) return;
    for (const auto& row : subset_rows) {
      if (digests_of(artifact).contains(row.subset)) continue;
      if (const auto entry = store::find_entry(cache, artifact.sha256, row.subset))
        add_digest(artifact, *entry, row.subset);
    }
  });
}

}  // namespace minictk::install
