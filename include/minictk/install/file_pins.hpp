#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

// A lock's digests of kept files. They are made from whole, verified archives, so they add no trust
// to the digests of those.
namespace minictk::install {

// Pins these subsets for each artifact that lacks that, and downloads what it must. A smaller
// subset for builds is pinned with them. The others are pinned only when they are named, since
// earlier releases refuse a lock that has their key.
void pin_files(const source::Mirrors& mirrors, const store::Cache& cache,
               const std::vector<Subset>& subsets, cuda::Selection& selection, unsigned threads);

// Pins every subset for builds that the store has, of the archives that are worth reading in part.
void pin_stored_files(const store::Cache& cache, cuda::Selection& selection, unsigned threads);

}  // namespace minictk::install
