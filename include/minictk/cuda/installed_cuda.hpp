#pragma once

#include <functional>
#include <optional>
#include <string>

#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// A CUDA that lies on this machine, whoever put it there.
struct InstalledCuda {
  std::string root;
  // Only a major, where no file tells more.
  Version release;
  // Other software lies in the same folders, as in /usr or in a conda environment.
  bool is_shared = false;
  // cuDNN or NCCL has been put into it.
  bool has_products = false;

  bool is_other_than(const Version& toolkit) const { return !toolkit.begins_with(release); }
  // "CUDA 13.0".
  std::string title() const { return "CUDA " + release.label(); }
};

// The one that a path is a usual part of, such as its root, its bin/nvcc or its lib64/stubs.
using FindCuda = std::function<std::optional<InstalledCuda>(const std::string& path)>;

// As CUDA_HOME or CUDAToolkit_ROOT. Another variable may name /usr/local for any reason.
bool is_name_of_a_root(const std::string& variable);

// The root that a path would have, were it such a part. A folder may be a root itself.
std::string root_around(std::string path);

}  // namespace minictk::cuda
