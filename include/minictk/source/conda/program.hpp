#pragma once

#include "minictk/os/process.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source::conda {

// Finds micromamba. `named` is a path, or an address that serves the pinned release. If it is
// empty, MAMBA_EXE and PATH are tried, and then the pinned release is downloaded from its makers.
//
// A download becomes an entry of the store, so the caller holds the cache's shared lock.
Path find_micromamba(const std::string& named, const os::Variables& variables,
                     const Mirrors& mirrors, const store::Cache& cache);

}  // namespace minictk::source::conda
