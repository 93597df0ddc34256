#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/path.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::detect {

// The torch that a project is about to install.
struct PlannedTorch {
  cuda::Version cuda;
  // The name of the file that says so.
  std::string file;
};

// From the nearest folder upwards, within the repository, whose files say.
std::optional<PlannedTorch> find_planned_torch(const Path& start);

// Of several, as for one torch in each extra, these give the newest.
// For uv.lock and pylock.toml.
std::optional<cuda::Version> torchs_cuda_in_lock(std::string_view text);
// For an index or a version such as 2.8.0+cu128.
std::optional<cuda::Version> torchs_cuda_in_pyproject(std::string_view text);
std::optional<cuda::Version> torchs_cuda_in_requirements(std::string_view text);

}  // namespace minictk::detect
