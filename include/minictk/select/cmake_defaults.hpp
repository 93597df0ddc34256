#pragma once

#include "minictk/store/cache.hpp"

// Small files beside the hook, with which CMake takes minictk's architectures where a project would
// ask the GPU. Each function gives nothing if it cannot write them.
namespace minictk::select {

// A file for `cmake -C`. CUDAARCHS would not do: CMake reads it after most projects have chosen.
std::optional<Path> write_initial_cache(const store::Cache& cache, bool are_architectures_chosen);

// A folder with a script named cmake, which gives that file to the next cmake on PATH.
std::optional<Path> write_cmake_launcher(const store::Cache& cache);

}  // namespace minictk::select
