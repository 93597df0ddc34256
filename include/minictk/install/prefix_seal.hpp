#pragma once

#include "minictk/store/cache.hpp"
#include "minictk/toolkit/plan.hpp"
#include "minictk/toolkit/toolkit.hpp"

// Whether a prefix is one that this cache has filled, or compared with its own files.
//
// A prefix inside a project may have been committed, with whatever files and records its author
// liked. So the proof lies outside it: the cache keeps a digest of its records, and of each file's
// inode, size and date, none of which a checkout can choose. Comparing every byte would take
// seconds for each command.
namespace minictk::install {

void seal(const Path& prefix, const store::Cache& cache);
bool is_sealed(const Path& prefix, const store::Cache& cache);

// Whether its receipt lists exactly the plan's paths, and each has exactly the plan's bytes.
bool is_as_planned(const Path& prefix, const toolkit::TreePlan& plan);

// Whether it is sealed, or can be now without a download. Writes nothing to the prefix.
bool prove_by_store(const toolkit::Toolkit& toolkit, const store::Cache& cache);

// Remembers the files that its receipt does not list, which came with it as far as anyone knows.
void note_unlisted_files(const Path& prefix, const store::Cache& cache);
// Those of them that are still there.
Strings recall_unlisted_files(const Path& prefix, const store::Cache& cache);

}  // namespace minictk::install
