#pragma once

#include <map>
#include <optional>
#include <string>

#include "minictk/base/path.hpp"
#include "minictk/cuda/installed_cuda.hpp"

namespace minictk::host {

// Tells from a few files which CUDA a path belongs to. It runs nothing, and reads each root once.
class CudaFinder {
 public:
  std::optional<cuda::InstalledCuda> find(const std::string& path);
  // For a pure function. It must not outlive this.
  cuda::FindCuda as_function() {
    return [this](const std::string& path) { return find(path); };
  }

 private:
  std::map<std::string, std::optional<cuda::InstalledCuda>> by_root_;
};

}  // namespace minictk::host
