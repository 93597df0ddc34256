#pragma once

#include <string>
#include <string_view>

#include "minictk/base/text.hpp"

namespace minictk::cuda {

// Words between commas and white space, or a JSON array; in lower case and without repeats.
Strings parse_list(std::string_view text);

// What every spelling of a component has in common: "cublas" for libcublas, cublas_dev,
// libcublas-dev-12-9 and nvidia-cublas-cu12. The tables speak in stems, so a name that NVIDIA
// adds or respells (cuda_cccl to cccl) needs no row.
std::string stem_of(std::string_view name);

}  // namespace minictk::cuda
