#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/install/trust.hpp"
#include "minictk/source/artifacts.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

struct Unpacking {
  const cuda::Tree& tree;
  // Null for verified archives alone.
  const Trust* trust = nullptr;
  // Even if the store has an intact entry.
  bool replace = false;
  unsigned threads = 1;
};

using source::Unpacked;

// Downloads some of a tree's artifacts side by side, unpacks each while it arrives, and
// publishes it once it has passed its checks. The caller holds the cache's shared lock.
std::vector<Unpacked> download_and_unpack(const source::Mirrors& mirrors, const store::Cache& cache,
                                          const std::vector<cuda::Artifact>& artifacts,
                                          Unpacking options);

}  // namespace minictk::install
