#pragma once

#include <map>
#include <set>
#include <string>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// For each stem, the file and line that first ask for it, as "src/a.cu:12".
using Places = std::map<std::string, std::string>;

struct StaticLibrary {
  std::string name;
  std::string place;
};

struct Detection {
  Places needed = {};
  // Too large to fetch on a guess: a product that is named only under a condition, or a profiler.
  Places suggested = {};
  // For each stem, the first that is linked under no condition.
  std::map<std::string, StaticLibrary> static_libraries = {};
  // Whether the project needs torch, and not only one of its options or bindings.
  bool uses_torch = false;
  bool has_python_lock = false;
  // By the name of each library that minictk cannot fetch.
  Places outsiders = {};
  // The CUDA major that a package is built for, by its number.
  Places majors = {};
  // Such as "the empty submodule ggml".
  Strings unread = {};
  // The rest is of the project's own build files, and not of its examples or of what it vendors.
  // By the architecture, as it is written.
  Places architectures = {};
  // Where it builds for this machine's GPU; empty if it does not.
  std::string native_architecture = {};
  // CMake would build for it under some condition, and CUDAARCHS can prevent that.
  bool cmake_may_ask_the_gpu = false;
  // By each name that a later release lacks, as `cuda::last_line_with` takes it.
  Places removed_names = {};
  // One of its CMake files, even a vendored one, is too old for CMake 4.
  bool has_old_cmake_file = false;
  // The folder of the CMakeLists.txt that asks for the latest CMake, from the top.
  std::string most_demanding_cmake_project = {};
  // By the toolkit's root that a build file names, unless that is a Makefile.
  Places fixed_roots = {};
  // Those that name a toolkit's usual root. fixed_paths.hpp reads them.
  std::set<std::string> makefiles = {};
};

// What the command of `run` says of the build. It beats the files.
struct Given {
  Switches switches = {};
  std::vector<Strings> steps = {};
  // Variables of the environment, which only a Makefile reads. They lose to its `=`.
  Switches for_make = {};
};

// What the sources and build files beneath `folder` use. Nothing is run.
// `memo` is what an earlier scan has left there. It spares the reading while no file has changed.
Detection scan(const Path& folder, unsigned threads, const Given& given, std::string& memo);
// The same for the files of that folder alone.
Detection scan_top_files(const Path& folder, unsigned threads, const Given& given = {});
// The same for the build files of that folder alone.
Detection scan_build_files(const Path& folder);

// What the files say that CMake is certain to read for a project.
struct CMakeProject {
  // As `Detection::fixed_roots`.
  Places fixed_roots = {};
  std::optional<cuda::Version> least_cmake = {};
  bool is_too_old_for_cmake_4 = false;
};

struct ConfigureSwitches {
  Switches given = {};
  // Then an option keeps its default, and another variable is not set.
  bool are_all = false;
};

CMakeProject read_cmake_project(const Path& folder, const ConfigureSwitches& switches = {});

}  // namespace minictk::detect
