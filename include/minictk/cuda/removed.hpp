#pragma once

#include <optional>
#include <string_view>

#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// The last line of CUDA that has this header, this function, or this member of cudaDeviceProp,
// which is given with its dot. Nothing for a name that no release has removed.
std::optional<Version> last_line_with(std::string_view name);

}  // namespace minictk::cuda
