#pragma once

#include <optional>

#include "minictk/cuda/resolve.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/source/installed_wheels.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::source {

// pip's torch comes with NVIDIA's wheels, which have the headers and the libraries but no stubs. An
// entry made of one has the headers, and in each stub's place a linker script that names the
// wheel's library. A link to it was rejected: the loader would follow that too.

// Those in a folder of packages that are for this CUDA's major.
std::vector<cuda::Artifact> wheel_artifacts(const Path& site, const cuda::Version& cuda);

// The folder of the environment's packages; nothing for a toolkit that has no wheel.
std::optional<Path> site_of(const cuda::Tree& tree);
// The components whose wheels have moved, gone or been replaced by another version.
Strings changed_wheels(const cuda::Tree& tree);

// Throws if the wheel is no longer what the artifact says.
store::Entry take_from_wheel(const store::Cache& cache, const cuda::Artifact& artifact);

}  // namespace minictk::source
