#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/install/sources.hpp"
#include "minictk/store/store.hpp"

namespace minictk::install {

struct Unpacking {
  bool slim = false;
  bool for_windows = false;
  // Even if the store has an intact entry.
  bool replace = false;
};

// The intact entry that a verified download left, full if there is one.
std::optional<store::Entry> find_verified_entry(const store::Cache& cache, const Sha256& archive,
                                                bool slim);

// Downloads side by side, unpacks each archive while it arrives, and publishes it once its SHA-256
// has matched. The caller holds the cache's shared lock. Gives an entry for each artifact.
std::vector<store::Entry> download_and_unpack(const Sources& sources,
                                              const std::vector<cuda::Artifact>& artifacts,
                                              Unpacking options);

}  // namespace minictk::install
