#pragma once

#include <cstdint>

#include "minictk/detect/loads.hpp"
#include "minictk/select/facts.hpp"
#include "minictk/select/remark.hpp"

// What the command of `run` tells detection. Nothing here does any I/O.
namespace minictk::select {

enum class StepKind : std::uint8_t {
  // A compiler, a build tool or an installer. What it loads itself says nothing of the project.
  build,
  // It may load any library of its Python environment.
  python,
  program,
};

// Of `mpirun -n 2 ./app`, the words from ./app on.
Strings without_wrapper(const Strings& words);
// A program is Python's if it is a Python script, or lies in the Python environment.
StepKind kind_of_step(const Strings& words, bool is_pythons);
// An installer is Python's, such as pip, which may bring a CMake of its own.
bool names_cmake_or_installer(const Strings& command);

struct CommandLoads {
  detect::Loads loads = {};
  Remarks remarks = {};
};

// Nobody has named these programs, so a conflict among them is a warning and no error.
CommandLoads weigh_command(const Facts& facts, const project::Spec& asked);

}  // namespace minictk::select
