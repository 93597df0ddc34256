#pragma once

#include "minictk/cuda/tree.hpp"
#include "minictk/source/conda/layout.hpp"

namespace minictk::source::conda {

// A tool as conda-forge packs it. Nothing here does any I/O.

// One artifact of all those packages.
cuda::Tree tool_tree(cuda::TreeKind kind, const cuda::Version& version,
                     const cuda::Platform& platform, cuda::Packages packages);

// Keeps the licences, the files that `is_kept` names, and the links among them that lead somewhere.
std::vector<PackageFile> only_files(const std::vector<PackageFile>& files,
                                    bool (*is_kept)(const std::string&));

// What a tool of that kind needs to run. GCC has a rule of its own, in compiler.hpp.
std::vector<PackageFile> in_tool_layout(cuda::TreeKind kind, const std::vector<PackageFile>& files);

}  // namespace minictk::source::conda
