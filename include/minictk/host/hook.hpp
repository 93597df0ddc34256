#pragma once

#include <optional>
#include <string_view>

#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::host {

// The hook is the library in hook/, which the loader calls before it loads any other.

// Its file in the cache, if this machine's loader takes it and is not slowed by it. No command
// removes that file, since every program of a shell that names a missing one prints an error.
std::optional<Path> find_hook(const store::Cache& cache);

// What the libcuda in that folder answers when a child process makes a context with it: 0, or an
// error of CUDA's. Nothing if the child crashes or hangs.
std::optional<unsigned> probe_driver(const Path& folder, os::Variables variables,
                                     const store::Cache& cache);

// The build embeds them. There are none where the system has no such interface.
std::string_view hook_bytes();
std::string_view probe_bytes();

}  // namespace minictk::host
