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

  bool has_word(std::string_view start) const;
};

// A shell's script is followed as far as its commands are such builds, cd or mkdir.
std::vector<Build> builds_in(const Strings& command);
// Past env, nice, time and NAME=value.
Strings without_launchers(Strings command);

}  // namespace minictk::select
