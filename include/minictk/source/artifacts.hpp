#pragma once

#include <optional>

#include "minictk/cuda/manifest.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/entry.hpp"

// What depends on an artifact's kind. The store, trees, bundles and keys never learn the kind.
namespace minictk::source {

struct Unpacked {
  store::Entry entry;
  std::uint64_t bytes_read = 0;
};

// Where it is sought first, without any secret.
std::string address_of(const cuda::Artifact& artifact, const Mirrors& mirrors);
// Puts it into the store from what this machine has installed. Nothing if it must be downloaded.
std::optional<store::Entry> take_if_installed(const cuda::Artifact& artifact,
                                              const store::Cache& cache);

}  // namespace minictk::source
