#pragma once

#include <optional>

#include "minictk/cuda/manifest.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::source {

// An artifact that has just been downloaded into the store.
struct Unpacked {
  store::Entry entry;
  std::uint64_t bytes_read = 0;
};

// Where it is sought first, without any secret.
std::string address_of(const cuda::Artifact& artifact, const Mirrors& mirrors);
}  // namespace minictk::source
