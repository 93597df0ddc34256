#pragma once

#include <optional>

#include "minictk/cuda/selection.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::source {

// pip's torch comes with NVIDIA's wheels, which have the headers and the libraries but no stubs. An
// entry made of one has the headers, and in each stub's place a linker script that names the
// wheel's library. A link to it was rejected: the loader would follow that too.

// Link-only, and with the wheels in `site` in place of the archives that they can stand for.
cuda::Selection beside_torch(cuda::Selection selection, const std::optional<Path>& site);
// Throws if the wheel is no longer what the artifact says.
store::Entry take_from_wheel(const store::Cache& cache, const cuda::Artifact& artifact);

}  // namespace minictk::source
