#pragma once

#include <map>
#include <vector>

#include "minictk/cuda/soname.hpp"
#include "minictk/detect/elf.hpp"

namespace minictk::detect {

// What one file names of CUDA's. Nothing here reads a file.

// By library, each with the versions that the file tries.
using SonameChoices = std::map<std::string, std::vector<cuda::Soname>>;

// A name in DT_NEEDED has no alternative, and a name with no version is the last resort.
SonameChoices sonames_of(const Elf& elf);
// From the oldest major that has one of them to the newest.
cuda::Majors span_of(const std::vector<cuda::Soname>& choices);
bool names_the_driver(const Elf& elf);

}  // namespace minictk::detect
