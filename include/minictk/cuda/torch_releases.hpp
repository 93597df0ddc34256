#pragma once

#include <optional>

#include "minictk/cuda/version.hpp"

// For which CUDA torch's makers have built each release.
namespace minictk::cuda {

// On pip's usual index, where torch's version has no mark. Nothing for a release that is not known.
std::optional<Version> line_of_plain_torch(const Version& torch);
// On their own indexes. True where that is not known.
bool has_torch_build(const Version& torch, const Version& line);

}  // namespace minictk::cuda
