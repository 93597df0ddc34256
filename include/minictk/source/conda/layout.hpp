#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/archive/writer.hpp"

namespace minictk::source::conda {

// From conda's layout back to NVIDIA's. Nothing here does any I/O.

// A file or link of a package, or of the component that several packages make.
struct PackageFile {
  archive::Header header;
  // Where its bytes are.
  Path file = {};
  // A library that only a package that was not taken has. Its stub stands in for it.
  bool is_absent = false;
};

// Where a package's file lies in NVIDIA's archive; nothing for conda's own additions.
std::optional<std::string> nvidia_path(const std::string& path);

// Moves each to that place, with its link's target. Where two packages have one path, the first
// wins. `lacks_libraries` says that the packages with the real libraries were not taken.
std::vector<PackageFile> in_nvidia_layout(const std::vector<PackageFile>& files,
                                          bool lacks_libraries);

// conda's nvcc.profile seeks all of the toolkit under targets/.
std::string nvidia_profile(std::string profile);

}  // namespace minictk::source::conda
