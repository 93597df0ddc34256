#pragma once

#include "minictk/select/build_tools.hpp"
#include "minictk/select/decide.hpp"
#include "minictk/select/environment.hpp"
#include "minictk/select/other_cuda.hpp"
#include "minictk/toolkit/exports.hpp"

// What the exports of an environment are to say. Nothing here does any I/O.
namespace minictk::select {

enum class Audience : std::uint8_t { this_machine, another_machine };

// What is known of the machine where the exports are read. Of another one, next to nothing is.
struct Surroundings {
  Audience audience = Audience::this_machine;
  // The user's own variables.
  os::Variables variables = {};
  bool has_gpu = false;
  bool has_driver = false;
  // The variables that lead the project's Makefiles to the toolkit.
  std::map<std::string, std::string> for_make = {};
  WithoutOtherCuda other_cuda = {};
  std::optional<Path> guards = {};
  // The folders of the CUDA libraries that Python's environment has as wheels.
  Strings wheel_folders = {};
  // Then it does not want the toolkit's.
  bool torch_has_own_runtime = true;
  bool has_users_libraries = false;
  // CMake may ask for a GPU that is not there, or that --arch overrules.
  bool replaces_native = false;
  BuildTools build_tools = {};
  // Has the Python environment's libstdc++ for the linker, where that is the older one.
  std::optional<Path> older_libstdcxx = {};
  // Then JAX takes that one, unless a variable leads it elsewhere.
  bool python_has_ptxas = false;
  // Only for an on-demand toolkit, or to replace `native`.
  std::optional<Path> hook = {};
  bool hook_watches_libraries = false;
  std::map<std::string, std::string> for_hook = {};
  // A folder for PATH, which replaces `native` where no hook does.
  std::optional<Path> cmake_launcher = {};
};

// Adds to `remarks` what it has chosen in the user's place.
toolkit::Activation activation_of(const Environment& environment, const Decision& decision,
                                  const Surroundings& around, Remarks& remarks);

}  // namespace minictk::select
