#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

// A lock's digests of kept files. They are made from whole, verified archives, so they add no trust
// to the digests of those.
namespace minictk::install {

// Pins `subset` and each smaller one, for each artifact that lacks that. Downloads what it must.
void pin_files(const source::Mirrors& mirrors, const store::Cache& cache, Subset subset,
               cuda::Selection& selection, unsigned threads);

// Pins every subset that the store has, of the archives that are worth reading in part.
void pin_stored_files(const store::Cache& cache, cuda::Selection& selection, unsigned threads);

}  // namespace minictk::install
