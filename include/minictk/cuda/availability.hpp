#pragma once

#include <string_view>

#include "minictk/cuda/platform.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// Whether NVIDIA's own manifest is expected to have this component or product. It tells a mirror's
// gap from what never was, and decides nothing where a manifest has the archive.
bool is_published(std::string_view stem, const Platform& platform, const Version& cuda);

}  // namespace minictk::cuda
