#pragma once

#include <string>
#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/os/process.hpp"
#include "minictk/select/steps.hpp"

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
  // As a step has them.
  os::Variables variables = {};
  // An earlier step of the same script has run CMake.
  bool follows_a_configure = false;
  // What an earlier build has left will be gone: CMake's cache, or what make would find up to date.
  bool starts_anew = false;

  bool configures_anew() const { return starts_anew && tool == Tool::cmake_configure; }
  bool has_word(std::string_view start) const;
};

// It is a compiler or a build tool, and has something to build.
bool is_build(const Step& step);
// As echo, or make clean.
bool is_harmless(const Step& step);

// A script is followed as far as its steps are such builds, or cannot change a build's folder.
// Beyond that, only its compilers count.
std::vector<Build> builds_in(const Strings& command);
bool is_compiler(const std::string& program);

}  // namespace minictk::select
