#pragma once

#include <string>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/detect/mentions.hpp"
#include "minictk/os/process.hpp"

// The paths that a Makefile fixes, and that may be a toolkit's.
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

// Of the one that make reads in that folder, or of `file` there, with those that it may include or
// run make on. Only those of a file that it includes by a plain name are certain.
FixedPaths find_fixed_paths(const Path& folder, const std::string& file = "");

// The programs that those Makefiles name, as far as their text settles that.
struct MakefileCompilers {
  // After -ccbin.
  Strings for_nvcc = {};
  // Of CC and CXX.
  std::map<std::string, std::string> by_variable = {};
  // Those two, if they hold more than a program, or another one in a subfolder.
  Strings irreplaceable = {};
};

MakefileCompilers find_compilers(const Path& folder, const std::string& file, const Switches& given,
                                 const os::Variables& variables);

}  // namespace minictk::detect
