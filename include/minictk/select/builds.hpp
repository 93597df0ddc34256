#pragma once

#include <string>
#include <vector>

#include "minictk/base/text.hpp"

// What the command of `run` is certain to build, by its words alone. Nothing here does any I/O.
namespace minictk::select {

struct Build {
  enum class Tool : std::uint8_t { compiler, make, cmake_configure, cmake_build, ninja };

  Tool tool = Tool::compiler;
  // Where it builds, from the current folder.
  std::string folder = ".";
  // The Makefile that -f names, or the folder of CMake's sources.
  std::string input = {};
  // With the program.
  Strings words = {};
  // The folder in which it is started.
  std::string start = ".";
  // CMake's, which then says where it builds.
  std::string preset = {};

  bool has_word(std::string_view start) const;
};

// The command, or each of a shell's script, past launchers such as env and timeout.
std::vector<Strings> steps_in(const Strings& command);
struct Step {
  Strings words;
  // In which it runs, from the current one.
  std::string folder;
};

// The same, with each `cd` followed and left out.
std::vector<Step> steps_with_folders(const Strings& command);

// A script is followed as far as its steps are such builds, or cannot change a build's folder.
// Beyond that, only its compilers count.
std::vector<Build> builds_in(const Strings& command);
bool is_compiler(const std::string& program);

}  // namespace minictk::select
