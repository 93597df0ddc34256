#pragma once

#include <optional>

#include "minictk/store/cache.hpp"
#include "minictk/toolkit/toolkit.hpp"

// What the cache holds, and making it hold less. Only names that minictk makes are ever removed.
namespace minictk::install {

struct CachedToolkit {
  toolkit::Toolkit toolkit;
  std::uint64_t size = 0;
  std::int64_t last_use = 0;
};

struct Retention {
  std::optional<std::int64_t> max_age_seconds = {};
  std::optional<std::uint64_t> max_size = {};
  // Only counts what would go.
  bool is_dry_run = false;
};

struct Pruned {
  // Their keys.
  Strings toolkits;
  // A file that a prefix still links to frees nothing.
  std::uint64_t freed_bytes = 0;
  // Each has had a warning.
  std::size_t failures = 0;
};

// Last used first.
std::vector<CachedToolkit> list_toolkits(const store::Cache& cache);
// Each word is a key, a root or a release. Throws for one that means no toolkit.
Strings keys_meant_by(const store::Cache& cache, const Strings& words);
// Of the unpacked archives, whose files the toolkits share.
std::uint64_t store_size(const store::Cache& cache);
// Reads every file, and gives the damaged ones. Their mtime is moved, so that `fetch` repairs them.
std::vector<Path> verify_cache(const store::Cache& cache, Progress& progress);

// These wait for fetches under way, and leave a toolkit on which a command runs. The user's files
// in one that goes move to `Cache::rescued`. With no limit named, a toolkit is kept for 30 days
// after it was last read; for ever where reads leave no trace.
Pruned prune_cache(const store::Cache& cache, Retention retention, Progress& progress);
// With the entries that no other toolkit of the cache has.
Pruned remove_toolkits(const store::Cache& cache, const Strings& keys, Progress& progress);
Pruned clean_cache(const store::Cache& cache, Progress& progress);

}  // namespace minictk::install
