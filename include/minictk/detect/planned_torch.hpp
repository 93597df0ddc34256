#pragma once

#include <optional>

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

}  // namespace minictk::detect
