#pragma once

#include <optional>
#include <set>

#include "minictk/base/path.hpp"
#include "minictk/detect/markers.hpp"

namespace minictk::detect {

// The torch that a project is about to install.
struct PlannedTorch {
  cuda::Version cuda;
  // The name of the file that says so.
  std::string file;
  // Another answer that is as good, as "CUDA 13.0 in uv.lock". Then neither may be taken.
  std::string rival = {};
};

// From the words of a command such as `pip install` that runs in `start`. Or else from the nearest
// folder whose files say, from `project` upwards within the repository.
std::optional<PlannedTorch> find_planned_torch(const Path& start, const Path& project,
                                               const Strings& command, Installation installation);

// These give the CUDA lines of every torch that may be the one.
using TorchLines = std::set<cuda::Version>;

// For uv.lock and pylock.toml.
TorchLines torchs_cuda_in_lock(std::string_view text, const Installation& installation = {});
// It may name other files, from its `folder`.
TorchLines torchs_cuda_in_pyproject(std::string_view text, const Installation& installation = {},
                                    const Path& folder = {});
// Each is a requirement or an option, as in a requirements file.
TorchLines torchs_cuda_in_requirements(const Strings& lines, const Installation& installation = {});

}  // namespace minictk::detect
