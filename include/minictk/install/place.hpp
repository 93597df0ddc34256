#pragma once

#include <cstdint>
#include <optional>

#include "minictk/store/cache.hpp"

namespace minictk::install {

// Where a toolkit is to lie, and who said so.
//
// A project file is input: it may have been cloned a moment ago, and direnv reads it unasked. So a
// prefix that it names outside the project is changed only if it was made for that project.
struct Place {
  enum class Kind : std::uint8_t {
    // A root for each key.
    cache,
    // --prefix. It changes only when a command is told to change it.
    named_prefix,
    // The project file's. It follows each request.
    project_prefix,
    // The project file's, but made for something else. It serves as it is, or else the cache does.
    borrowed_prefix,
  };

  Kind kind = Kind::cache;
  Path prefix = {};
  // Then its own records prove nothing under --locked.
  bool may_have_come_with_project = false;
  // For a project's prefix that lies outside it: the project's folder.
  std::optional<Path> owner = {};
  // This command runs under its exports.
  bool is_active = false;

  // Looks at the folder. A relative prefix may lie in the project's repository, also above it.
  static Place of_project(const Path& prefix, const Path& project, bool is_relative);
};

// Throws if no toolkit may be put there. Changes nothing.
void refuse_unfit(const Place& place, const store::Cache& cache);

// Only a project's prefix is.
void hide_from_git(const Place& place);

// Lets that project change the prefix from now on.
void give_to_project(const Path& prefix, const Path& project);
bool belongs_to_project(const Path& prefix, const Path& project);

}  // namespace minictk::install
