#pragma once

#include "minictk/cuda/tree.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::source {

// Adds the trees' archives to a mirror in NVIDIA's layout. Its manifests list exactly the
// archives that it holds, so that they never promise a file that is not there.
void write_mirror(const Mirrors& mirrors, const std::vector<cuda::Tree>& trees, const Path& folder);

}  // namespace minictk::source
