#pragma once

#include "minictk/check/check.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// A warning for each CMake build folder that was configured with another root or release, since
// CMake would go on mixing that with this toolkit, or without the flags that its stubs need. Looks
// at the folder that `command` names, else in `start` and just beneath it.
Checks check_cmake_folders(const toolkit::Toolkit& toolkit, const Path& start,
                           const Strings& command = {});

}  // namespace minictk::check
