#pragma once

#include "minictk/install/supply.hpp"

// A toolkit in the cache. Its key names its root, so that root only ever holds one selection.
namespace minictk::install {

Path cached_root(const store::Cache& cache, const cuda::Selection& selection);

Downloads forecast_in_cache(const cuda::Selection& selection, const Supply& supply);
// The caller has marked the root as in use.
toolkit::Toolkit install_in_cache(const cuda::Selection& selection, Supply& supply);
// The caller holds the cache's lock.
toolkit::Toolkit assemble_in_cache(const cuda::Selection& selection, const store::Entries& entries,
                                   const Supply& supply, const Options& options);

}  // namespace minictk::install
