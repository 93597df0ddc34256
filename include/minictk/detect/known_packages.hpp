// What neither a package's files nor its records show: a library whose name it puts together as it
// runs, and what it needs to compile then.
#pragma once

#include <span>
#include <string_view>

#include "minictk/base/path.hpp"

namespace minictk::detect {

struct KnownPackage {
  std::string_view name;
  // Each of its binaries has one of these in its path. Both lists are separated by spaces.
  std::string_view places = {};
  std::string_view loads = {};
  // Or it is known by its name in pip's records.
  std::string_view distribution = {};
  // The components that it compiles with, and whether it runs a host compiler.
  std::string_view compiles_with = {};
  bool needs_compiler = false;
  // It compiles kernels as it runs, with the runtime's headers.
  bool needs_headers = false;
  // It has a module for each large library, such as NCCL, and works without that module.
  bool has_optional_modules = false;

  bool has(const Path& file) const;
};

std::span<const KnownPackage> known_packages();

}  // namespace minictk::detect
