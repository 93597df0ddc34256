#pragma once

#include "minictk/install/supply.hpp"

// A toolkit in the cache. Its key names its root, so that root only ever holds one tree.
namespace minictk::install {

Path cached_root(const store::Cache& cache, const cuda::Tree& tree);

Downloads forecast_in_cache(const cuda::Tree& tree, const Supply& supply);
// The caller has marked the root as in use. The artifacts of `libraries` arrive in it.
toolkit::Toolkit install_in_cache(const cuda::Tree& tree, Supply& supply,
                                  const cuda::Trees& libraries);
// The caller holds the cache's lock. What has arrived before stays, as far as the store has it.
toolkit::Toolkit assemble_in_cache(const cuda::Tree& tree, const store::Entries& entries,
                                   const Supply& supply, const Options& options,
                                   std::vector<toolkit::ArrivedFiles> arrived = {});

}  // namespace minictk::install
