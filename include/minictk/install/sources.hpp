#pragma once

#include <optional>
#include <vector>

#include "minictk/net/client.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::install {

struct SharedCache {
  net::Url url;
  // For S3, it carries the keys.
  net::Client client;
  bool is_read_only = false;
};

// Where toolkits come from and go to.
struct Sources {
  store::Cache cache;
  // Never empty.
  std::vector<net::Url> mirrors;
  net::Client client;
  std::optional<SharedCache> shared_cache;
  // Zero for the cores that this process may use.
  unsigned jobs;
  Progress& progress;

  unsigned threads() const;
};

// NVIDIA's server if there are no `places`.
std::vector<net::Url> mirrors_at(const Strings& places);

}  // namespace minictk::install
