#pragma once

#include "minictk/host/compiler.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::select {

// Small files in the cache that the exports name, to keep a build from a known fault. No command
// removes them, since CMake remembers their paths. Each gives nothing if it cannot be written.

// A file for `cmake -C` that has CMake take CUDAARCHS where a project would ask the GPU. CMake
// itself reads that variable only after most projects have chosen.
std::optional<Path> write_initial_cache(const store::Cache& cache, bool are_architectures_chosen);

// A folder for LIBRARY_PATH, if this environment has an older libstdc++ than the system. GCC then
// links against that one, and takes what it lacks from its own static one.
std::optional<Path> link_to_older_libstdcxx(const Path& environment, const host::Compiler& compiler,
                                            const os::Variables& variables,
                                            const store::Cache& cache);

}  // namespace minictk::select
