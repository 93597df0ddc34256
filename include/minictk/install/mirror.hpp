#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/install/sources.hpp"

namespace minictk::install {

// Adds the selections' archives to a mirror in NVIDIA's layout. Its manifests list exactly the
// archives that it holds, so that they never promise a file that is not there.
void write_mirror(const Sources& sources, const std::vector<cuda::Selection>& selections,
                  const Path& folder);

}  // namespace minictk::install
