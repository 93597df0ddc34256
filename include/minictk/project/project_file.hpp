#pragma once

#include "minictk/project/spec.hpp"

namespace minictk::project {

constexpr auto project_name = "minictk.toml";
constexpr auto lock_name = "minictk.lock";
constexpr std::size_t most_project_bytes = 1U << 16U;

// minictk.toml.
struct ProjectFile {
  Spec spec;
  SubsetSwitches subsets;
  std::vector<cuda::Platform> platforms;
  // As it is written; empty if there is none.
  std::string prefix;
  // The key `for`, as it is written.
  Strings programs;
  // Where each component is named, as "file:line".
  std::vector<std::pair<std::string, std::string>> places;

  // A mistake is an ErrorKind::request with its line.
  static ProjectFile parse(std::string_view text, const std::string& origin);
  // An empty one if there is none.
  static ProjectFile read_beside(const Path& lock);

  // Adds the line to an error about a component that is named here.
  Error located(const Error& error) const;
};

Path project_file_beside(const Path& lock);
// In the nearest folder upwards that has a project file or a lock, else in `start`.
Path find_lock_path(const Path& start);

}  // namespace minictk::project
