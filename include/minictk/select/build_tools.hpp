#pragma once

#include "minictk/cuda/tree_kind.hpp"
#include "minictk/detect/detect.hpp"
#include "minictk/select/context.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// make, ninja and CMake from conda-forge, for a machine that lacks one. PATH gets a script in each
// one's place, which has minictk fetch the tool when it is first called.

struct WantedTool {
  const cuda::ToolRow* row;
  // Only of CMake: 3 for any of that major, or 4.1 for that or a later one.
  std::optional<cuda::Version> version = {};

  // Of "make" or "cmake@4.1". Nothing for any other program.
  static std::optional<WantedTool> parse(const std::string& name);
  std::string name() const;
  std::string conda_spec() const;
};

// Nothing if the machine's, whose version is `own`, serves. Does no I/O.
std::optional<WantedTool> cmake_to_supply(const std::optional<cuda::Version>& own,
                                          const detect::CMakeProject& project,
                                          bool has_old_vendored_file);

struct BuildTools {
  // Of the scripts.
  Strings folders = {};
  // conda's CMake does not know where this system keeps its certificates.
  std::optional<Path> certificates = {};
  // Those that have been called before, marked as in use.
  std::vector<toolkit::Toolkit> fetched = {};
};

// `own` are the user's variables.
BuildTools build_tools_for(Context& context, const os::Variables& own);

// Gives its root.
Path supply_build_tool(Context& context, const WantedTool& tool);

// In any version.
bool has_fetched(const store::Cache& cache, const cuda::ToolRow& tool);

}  // namespace minictk::select
