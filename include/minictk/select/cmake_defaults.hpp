#pragma once

#include "minictk/install/place.hpp"
#include "minictk/select/decide.hpp"
#include "minictk/store/cache.hpp"

// How CMake comes to take minictk's architectures where a project would ask the GPU.
namespace minictk::select {

// No file here need say `native`: a preset may, or the sources that pip downloads. Does no I/O.
bool may_meet_cmake(const Decision& decision, const cuda::Tree& tree, bool is_cmake_project);

// Only the hook reaches a CMake that is started by its path. But a program complains of it under
// qemu, or where a prefix's exports have travelled and the cache has not. Does no I/O.
bool is_hook_worth_it_for_cmake(const Strings& command, const cuda::Tree& tree,
                                const install::Place& place, bool is_cmake_project);

// These two write beside the hook, and give nothing if they cannot.

// A file for `cmake -C`. CUDAARCHS would not do: CMake reads it after most projects have chosen.
std::optional<Path> write_initial_cache(const store::Cache& cache, bool are_architectures_chosen);
// A folder with a script named cmake, which gives that file to the next cmake on PATH.
std::optional<Path> write_cmake_launcher(const store::Cache& cache);

}  // namespace minictk::select
