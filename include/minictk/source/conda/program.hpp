#pragma once

#include "minictk/cuda/version.hpp"
#include "minictk/os/process.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source::conda {

struct Program {
  Path path;
  // Whether it can download a list of files with no index and no solver.
  bool takes_a_list = true;
};

// In what `--version` has printed.
std::optional<cuda::Version> micromamba_version(const std::string& output);
// Why that version cannot serve, as the end of a sentence.
std::optional<std::string> micromamba_fault(const cuda::Version& version);

// Finds micromamba. `named` is a path, or an address that serves the pinned release. If it is
// empty, the first of MAMBA_EXE and PATH that can serve is taken, or else the pinned release is
// downloaded from its makers.
//
// A download becomes an entry of the store, so the caller holds the cache's shared lock.
Program find_micromamba(const std::string& named, const os::Variables& variables,
                        const Mirrors& mirrors, const store::Cache& cache);

}  // namespace minictk::source::conda
