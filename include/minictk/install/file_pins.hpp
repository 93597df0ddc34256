#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::install {

// Gives each artifact a pin for `selection.subset` and for each smaller one, where it lacks that.
// They are made from whole, verified archives, so they add no trust to the lock's digests.
void pin_files(const source::Mirrors& mirrors, const store::Cache& cache,
               cuda::Selection& selection, unsigned threads);

}  // namespace minictk::install
