#pragma once

#include <map>
#include <string>
#include <vector>

#include "minictk/base/text.hpp"

// What the text of one Makefile says of paths and compilers. Nothing here reads a file.
namespace minictk::detect {

struct FixedPath {
  // "/usr/local/cuda/bin/nvcc". Empty where only make can work it out.
  std::string path;
  // "Makefile:3".
  std::string place;
  // The variable whose whole value it is; empty if make cannot be told another.
  std::string variable = {};
  // It is set with ?=, so the environment wins.
  bool is_default = false;
  // It stands under no condition, in a file that make reads here.
  bool is_certain = true;
  // The variable gets other values too.
  bool has_other_values = false;

  bool operator==(const FixedPath&) const = default;
};
using FixedPaths = std::vector<FixedPath>;

struct Makefile {
  struct Value {
    std::string text;
    bool is_default = false;
    // It stands under no condition.
    bool is_certain = true;
    // Its first word, which stays where flags follow or are added.
    std::string program = {};
  };

  FixedPaths paths = {};
  // The system's folders that it names. They matter only in a build that links CUDA.
  FixedPaths system_folders = {};
  bool links_cuda = false;
  // From the folder in which make runs.
  Strings includes = {};
  Strings subfolders = {};
  // Those that are added to, which a value on the command line would prevent.
  Strings extended = {};
  // Those that get a value that is none of `paths`.
  Strings set_otherwise = {};
  // What follows each -ccbin, as it is written.
  Strings host_compilers = {};
  // The last value of each variable; empty where a condition leaves that open.
  std::map<std::string, Value> values = {};
};

Makefile parse_makefile(std::string_view text, const std::string& name);

}  // namespace minictk::detect
