#pragma once

#include <optional>
#include <vector>

#include "minictk/cuda/compilers.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/source/conda/layout.hpp"
#include "minictk/source/conda/listing.hpp"

namespace minictk::source::conda {

// GCC as conda-forge packs it. Nothing here does any I/O.

// Jetson takes the compiler of Arm servers. Nothing for a platform that has none.
std::optional<cuda::Platform> compiler_platform(const cuda::Platform& platform);

// What micromamba is asked to solve.
Strings compiler_specs(const cuda::Platform& platform, const cuda::GccRange& range);
// From its solution, without the packages that no build opens.
cuda::Tree compiler_among(const std::vector<Record>& solution, const cuda::Platform& platform);

// Leaves out what no build opens, and whatever would tie a program to the compiler's folder.
std::vector<PackageFile> in_compiler_layout(const std::vector<PackageFile>& files);

}  // namespace minictk::source::conda
