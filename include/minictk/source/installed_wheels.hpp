#pragma once

#include <string>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::source {

// One of NVIDIA's libraries, as pip has installed it.
struct Wheel {
  std::string stem;
  // What NVIDIA's manifests call it.
  std::string name;
  std::string version;
  // Holds include/ and lib/.
  Path folder;
  // Both from there, and sorted.
  Strings headers = {};
  Strings libraries = {};
};
using Wheels = std::vector<Wheel>;

// Those that are for this CUDA major and have both headers and a library. pip leaves an earlier
// major's wheels behind, in the same folders.
Wheels find_wheels(const Path& site, unsigned cuda_major);

// The folders from which torch loads NVIDIA's libraries, the runtime too.
std::vector<Path> wheel_library_folders(const Path& site, unsigned cuda_major);

}  // namespace minictk::source
