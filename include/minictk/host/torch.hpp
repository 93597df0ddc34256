#pragma once

#include <optional>
#include <string>

#include "minictk/cuda/version.hpp"
#include "minictk/os/process.hpp"

namespace minictk::host {

struct Torch {
  // The folder of the environment's packages.
  Path site;
  std::string version;
  // Nothing for a build without CUDA.
  std::optional<cuda::Version> cuda;
};

// That of the active Python environment. It is read, never imported, which would take seconds.
std::optional<Torch> find_torch(const os::Variables& variables);
// Throws unless there is one that is built for CUDA.
Torch require_torch(const os::Variables& variables);

}  // namespace minictk::host
