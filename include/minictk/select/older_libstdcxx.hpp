#pragma once

#include "minictk/host/compiler.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::select {

// A folder for LIBRARY_PATH, if this environment has an older libstdc++ than the system. GCC then
// links against that one, and takes what it lacks from its own static one. The folder lies
// beside the hook, where no command removes it. Nothing if it cannot be written.
std::optional<Path> link_to_older_libstdcxx(const Path& environment, const host::Compiler& compiler,
                                            const os::Variables& variables,
                                            const store::Cache& cache);

}  // namespace minictk::select
