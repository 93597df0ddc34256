#pragma once

#include "minictk/store/cache.hpp"

// Whether a prefix is one that this cache has filled.
//
// A prefix inside a project may have been committed, with whatever files and records its author
// liked. So the proof lies outside it: the cache keeps a digest of its records, and of each file's
// inode, size and date, none of which a checkout can choose. Comparing every byte with the store
// was rejected, as it takes seconds for each command.
namespace minictk::install {

void seal(const Path& prefix, const store::Cache& cache);
bool is_sealed(const Path& prefix, const store::Cache& cache);

// The files in it that its receipt does not list.
Strings find_unlisted_files(const Path& prefix);

}  // namespace minictk::install
