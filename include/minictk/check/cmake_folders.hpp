#pragma once

#include "minictk/cuda/advice.hpp"
#include "minictk/select/decide.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// CMake remembers a toolkit and the architectures. Another release or other architectures are a
// mismatch in a folder that `command` builds in. If that is not known, the folders nearby are read.
cuda::Findings find_stale_cmake_folders(const toolkit::Toolkit& toolkit,
                                        const select::Decision& decision,
                                        const Strings& command = {},
                                        const os::Variables& exported = {});

}  // namespace minictk::check
