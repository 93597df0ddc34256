#pragma once

#include <optional>
#include <vector>

#include "minictk/host/cuda_finder.hpp"
#include "minictk/store/cache.hpp"
#include "minictk/toolkit/toolkit.hpp"

// A compiler takes what a toolkit lacks from the system's folders, without a word. Where those hold
// another CUDA's file, a guard of the same name comes first. It fails the build, and names the
// cure.
namespace minictk::select {

struct Guards {
  // Has include/ and lib/. Nothing if there is nothing to guard, or no place to write.
  std::optional<Path> folder = {};
  // The components that are guarded.
  Strings stems = {};
};

// `more_folders` are searched before the system's. Only a change to one of them costs a new look.
Guards guards_for(const toolkit::Toolkit& toolkit, const Strings& more_folders,
                  const store::Cache& cache, host::CudaFinder& finder);

}  // namespace minictk::select
