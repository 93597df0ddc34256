#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

struct Unpacking {
  Subset subset = Subset::all;
  bool for_windows = false;
  // Even if the store has an intact entry.
  bool replace = false;
  unsigned threads = 1;
};

// Downloads side by side, unpacks each archive while it arrives, and publishes it once its SHA-256
// has matched. The caller holds the cache's shared lock. Gives an entry for each artifact.
store::Entries download_and_unpack(const source::Mirrors& mirrors, const store::Cache& cache,
                                   const std::vector<cuda::Artifact>& artifacts, Unpacking options);

}  // namespace minictk::install
