#pragma once

#include "minictk/source/catalog.hpp"

namespace minictk::install {

// As `Catalog::select`, for a toolkit that is to be used: what the cache holds already is the
// answer, wherever it came from, so a toolkit stays the same one when its mirror is gone.
cuda::Selection select(const source::Catalog& catalog, const store::Cache& cache,
                       const cuda::Request& request, const cuda::Selection* pins,
                       Progress& progress);

}  // namespace minictk::install
