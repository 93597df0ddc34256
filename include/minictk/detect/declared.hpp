#pragma once

#include <map>
#include <vector>

#include "minictk/cuda/soname.hpp"
#include "minictk/detect/binaries.hpp"
#include "minictk/detect/known_packages.hpp"

namespace minictk::detect {

// What Python packages say that they need, in their records and their RUNPATHs. Nothing here reads
// a file.

struct DeclaredNeed {
  WheelNeed wheel;
  // The file to name as its user.
  const Binary* file;
  cuda::Majors majors;
};

struct Declared {
  std::vector<DeclaredNeed> needs = {};
  // Those that are installed.
  std::vector<const KnownPackage*> known = {};
  // A shared library that names the driver, and of which nothing says what else it loads.
  const Binary* not_understood = nullptr;
  // What a package of Python code alone requires, mostly under an extra. Each has that package's
  // name.
  std::map<std::string, std::string> optional_stems = {};
};

// Only files of that architecture count.
Declared find_declared(const Binaries& binaries, const std::string& architecture);

}  // namespace minictk::detect
