#pragma once

#include <functional>

#include "minictk/cuda/package.hpp"
#include "minictk/source/conda/layout.hpp"
#include "minictk/source/conda/micromamba.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::source::conda {

// From the folders that micromamba has unpacked into the store. The files are moved, since
// unpacking them again would double the time, but pass the rules of an archive's members on the
// way.

// Of downloaded packages, in their order, once each is verified.
std::vector<PackageFile> list_files(const Micromamba& micromamba, const cuda::Packages& packages);

// Gives a file other contents.
void rewrite(PackageFile& file, const std::function<std::string(std::string)>& change);

// `size` is that of the download. Throws UnsafeArchive, in which `label` names what is refused.
Members adopt(const std::vector<PackageFile>& files, const store::Staging& staging,
              const Sha256& digest, std::uint64_t size, const std::string& label);

}  // namespace minictk::source::conda
