#pragma once

#include "minictk/detect/detect.hpp"
#include "minictk/select/context.hpp"

namespace minictk::select {

// make, ninja and CMake from conda-forge, for a machine that lacks one. PATH gets a script in each
// one's place, which has minictk fetch the tool when it is first called.

// As "make", "cmake@3", or "cmake@4.1" for that or a later one. Does no I/O.
// Empty if the machine's, whose version is `own`, serves.
std::string cmake_to_supply(const std::optional<cuda::Version>& own,
                            const detect::CMakeProject& project, bool has_old_vendored_file);

struct BuildTools {
  // Of the scripts.
  Strings folders = {};
  // conda's CMake does not know where this system keeps its certificates.
  std::optional<Path> certificates = {};
};

// `own` are the user's variables.
BuildTools build_tools_for(Context& context, const os::Variables& own);

// Whether `supply_build_tool` takes that name.
bool is_build_tool(const std::string& name);
// Gives its root.
Path supply_build_tool(Context& context, const std::string& name);

}  // namespace minictk::select
