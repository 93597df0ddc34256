// From what binaries name to the components that they need. Nothing here reads a file.
#pragma once

#include "minictk/cuda/soname.hpp"
#include "minictk/detect/binaries.hpp"
#include "minictk/detect/detect.hpp"

namespace minictk::detect {

// What the user and the machine say.
struct LoadSettings {
  // Of the platform that is meant. Files for any other do not count.
  std::string architecture;
  // For the names of files in messages.
  Path current_folder = {};
  std::optional<unsigned> named_major = {};
  // Taken if the sonames leave the major open.
  std::optional<unsigned> preferred_major = {};
  // The stems of --without, and of the products whose release the user has named.
  Strings left_out = {};
  Strings versioned = {};
};

struct Loads {
  // Nothing if no soname tells it.
  std::optional<unsigned> major = {};
  // Where a soname tells the minor release too.
  std::optional<cuda::Version> line = {};
  // Where a later minor release would not serve.
  std::optional<cuda::Version> newest_line = {};
  // Where a package asks for a version that an earlier one lacks.
  std::optional<cuda::Version> oldest_line = {};
  // What the packages ask of the components that are needed, as "cublas>=12.1.3.1".
  Places least_versions = {};
  // By what --with takes, such as "cudnn@8"; each with a file that needs it.
  Places needed = {};
  // By the soname that those must bring.
  Places sonames = {};
  // Large, and only named in a string.
  Places suggested = {};
  // By the name of a library that minictk cannot fetch.
  Places outsiders = {};
  // The stems that the files have themselves, for this major, and the folders that hold those.
  Strings present = {};
  Strings folders = {};
  // The sonames that the named release does not have.
  Places of_other_majors = {};
  // A package that compiles kernels as it runs, and needs the runtime's headers for that.
  std::string needs_headers = {};
  // The components whose tools or headers such a package needs, each with its name.
  Places compiles_with = {};
  // Likewise one that runs a host compiler for that.
  std::string needs_compiler = {};
  // A package runs nvcc or ptxas, even if that is left out.
  bool runs_a_tool = false;
  // The least versions that an installed wheel does not meet, each with the file that asks for it.
  Places outdated_wheels = {};
  bool uses_driver = false;
  // A shared library that names the driver, and of which nothing says what else it loads.
  std::string not_understood = {};
};

// Throws if the files need two majors of CUDA or of a product, or are all for another machine.
Loads weigh_loads(const Binaries& binaries, const LoadSettings& settings);

}  // namespace minictk::detect
