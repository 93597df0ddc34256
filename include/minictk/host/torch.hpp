#pragma once

#include <optional>
#include <string>

#include "minictk/base/error.hpp"
#include "minictk/cuda/version.hpp"
#include "minictk/host/python.hpp"
#include "minictk/os/process.hpp"

namespace minictk::host {

struct Torch {
  // The folder of the environment's packages.
  Path site;
  std::string version;
  // Nothing for a build without CUDA.
  std::optional<cuda::Version> cuda;

  // The text of the module that builds extensions; empty if it is not there.
  std::string read_cpp_extension() const;
};

// It is read, never imported, which would take seconds.
std::optional<Torch> find_torch(const Python& python, const os::Variables& variables);
// For a request that needs a torch that is built for CUDA, where `found` is none.
Error no_torch(const std::optional<Torch>& found, const Python& python);

}  // namespace minictk::host
