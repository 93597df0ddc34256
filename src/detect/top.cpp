#include "minictk/detect/top.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

bool has_file(const Path& folder, const char* name) { return os::is_visible(folder / name); }

// Its Makefile is generated.
bool is_build_folder(const Path& folder) {
  return has_file(folder, "CMakeCache.txt") || has_file(folder, "config.status");
}

bool includes_one_from_above(const std::string& makefile) {
  return contains("\n" + makefile, "\ninclude ../") || contains("\n" + makefile, "\n-include ../");
}

bool can_be_built_by_itself(const Path& folder) {
  for (const auto* name : {"CMakeLists.txt", "meson.build"}) {
    const auto text = replace_all(lower_case(read_source(folder / name)), " ", "");
    if (text.starts_with("project(") || contains(text, "\nproject(")) return true;
  }
  for (const auto* name : {"pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "build.zig",
                           "configure.ac", "SConstruct", "MODULE.bazel", "WORKSPACE"}) {
    if (has_file(folder, name)) return true;
  }
  if (is_build_folder(folder)) return false;
  for (const auto* name : {"Makefile", "makefile"}) {
    if (has_file(folder, name)) return !includes_one_from_above(read_source(folder / name));
  }
  return false;
}

bool has_sources(const Path& folder) {
  return !is_build_folder(folder) &&
         std::ranges::any_of(os::list_folder(folder),
                             [](const std::string& name) { return language_of(name).has_value(); });
}

}  // namespace

Path find_top(const Path& start, const Path& home) {
  std::vector<Path> way_up{start};
  while (!has_file(way_up.back(), ".git") && way_up.back().parent() != way_up.back() &&
         way_up.back() != home && way_up.back().parent() != home)
    way_up.push_back(way_up.back().parent());

  if (has_file(way_up.back(), ".git")) {
    const auto nearest = std::ranges::find_if(way_up, can_be_built_by_itself);
    return nearest != way_up.end() ? *nearest : way_up.back();
  }
  // With no repository to bound it, the search only leads out of a build folder, such as
  // build/debug.
  if (has_sources(start)) return start;
  for (const auto& folder : std::span(way_up).first(std::min<std::size_t>(way_up.size(), 3))) {
    if (can_be_built_by_itself(folder) || has_file(folder, "CMakeLists.txt")) return folder;
  }
  return start;
}

}  // namespace minictk::detect
