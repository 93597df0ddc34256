#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "minictk/os/process.hpp"

namespace minictk::host {

struct Compiler {
  enum class Family : std::uint8_t { gcc, clang, msvc };

  Path path;
  Family family = Family::gcc;
  // The major version; for MSVC, _MSC_VER.
  unsigned version = 0;
  // The cl.exe of the plain Developer Prompt.
  bool is_for_x86 = false;

  std::string description() const;
  // For MSVC: "14.44.35207", as its folder is named. Otherwise empty.
  std::string toolset() const;
};

std::string family_name(Compiler::Family family);

// "gcc-12" for "g++-12", and the other way round. A name that has no such twin comes back as it is.
std::string c_driver_name(const std::string& name);
std::string cxx_driver_name(const std::string& name);

}  // namespace minictk::host
