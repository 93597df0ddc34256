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

// Those of the environment's wheels that this request takes. It takes all that it does not rule
// out, since they cost nothing, and packages that compile at run time need them.
Wheels wheels_for(const cuda::Request& request, const Path& site);
// The same request, for the archives that are still needed.
cuda::Request without_wheels(cuda::Request request, const Wheels& wheels);
// Link-only, since torch brings the libraries.
cuda::Tree beside_torch(cuda::Tree tree);
// The same, with the wheels in place of any archives that they stand for. A library that is asked
// for and that torch does not bring stays real, so that what links to it also starts.
cuda::Tree beside_torch(cuda::Tree tree, const Wheels& wheels, const cuda::Request& request);

// The folder of the environment's packages; nothing for a toolkit that has no wheel.
std::optional<Path> site_of(const cuda::Tree& tree);
// The components whose wheels have moved, gone or been replaced by another version.
Strings changed_wheels(const cuda::Tree& tree);

// Throws if the wheel is no longer what the artifact says.
store::Entry take_from_wheel(const store::Cache& cache, const cuda::Artifact& artifact);

}  // namespace minictk::source
