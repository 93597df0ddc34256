#pragma once

#include "minictk/cuda/tree.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

// A lock's digests of kept files. They are made from whole, verified archives, so they add no trust
// to the digests of those.
namespace minictk::install {

// Adds the digests of these subsets to each artifact that lacks them, and downloads what it must.
// Every other subset whose files it has then read gets its digest too.
void add_subset_digests(const source::Mirrors& mirrors, const store::Cache& cache,
                        const std::vector<Subset>& subsets, cuda::Tree& tree, unsigned threads);

// The same for every subset, but only of stored archives that are worth reading in part.
void add_digests_of_stored_files(const store::Cache& cache, cuda::Tree& tree, unsigned threads);

}  // namespace minictk::install
