#pragma once

#include "minictk/host/compiler.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::select {

// Small files in the cache that the exports name, to keep a build from a known fault. No command
// removes them, since CMake remembers their paths. Each gives nothing if it cannot be written.

// Two ways to have CMake take CUDAARCHS where a project would ask the GPU. CMake itself reads that
// variable only after most projects have chosen.
struct CMakeDefaults {
  // Reaches any CMake, unless the build has a toolchain file of its own.
  Path toolchain_file;
  // For PATH. Its `cmake` has the next one read that file beside any toolchain file.
  Path launcher_folder;
};
std::optional<CMakeDefaults> write_cmake_defaults(const store::Cache& cache);

// A folder for LIBRARY_PATH, if this environment has an older libstdc++ than the system. GCC then
// links against that one, and takes what it lacks from its own static one.
std::optional<Path> link_to_older_libstdcxx(const Path& environment, const host::Compiler& compiler,
                                            const os::Variables& variables,
                                            const store::Cache& cache);

}  // namespace minictk::select
