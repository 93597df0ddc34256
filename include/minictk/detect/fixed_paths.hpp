#pragma once

#include <string>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/detect/makefile.hpp"
#include "minictk/detect/mentions.hpp"
#include "minictk/os/process.hpp"

// The paths and the compilers that a Makefile fixes, with the others that it leads to.
namespace minictk::detect {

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
