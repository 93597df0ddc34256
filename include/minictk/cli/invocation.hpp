#pragma once

#include "minictk/base/json.hpp"
#include "minictk/cli/console.hpp"
#include "minictk/cli/settings.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/project/project_file.hpp"
#include "minictk/source/catalog.hpp"

namespace minictk::cli {

// What a command is called with, and what the settings make of the other modules' objects.
struct Invocation {
  const Settings& settings;
  const os::Variables& variables;
  Console& console;
  // Read when it is first needed, unless a command gives the one that it is about to write.
  mutable std::optional<project::ProjectFile> project_file = {};

  // Absolute, with a leading ~ taken for the home folder: no shell expands it in --prefix=~/x.
  // Refuses an address, whose password would be printed with the path.
  Path path_of(const std::string& text) const;
  std::optional<Path> prefix() const;
  // The project file's, where --prefix does not beat it and the toolkit is for this machine.
  std::optional<Path> project_prefix() const;
  const project::ProjectFile& project() const;
  Path lock_path() const;
  store::Cache cache() const;
  source::Mirrors mirrors() const;
  source::Catalog catalog(const source::Mirrors& mirrors) const;
  install::Installer installer(const source::Mirrors& mirrors, bool check_every_file = false) const;

  // For a toolkit that no project has chosen.
  install::Installer bare_installer(const source::Mirrors& mirrors) const;

  // Prints the command's result, as one or the other.
  void report(const Json& json, std::string_view text) const;
};

}  // namespace minictk::cli
