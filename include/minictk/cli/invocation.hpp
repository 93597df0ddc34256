#pragma once

#include "minictk/cli/console.hpp"
#include "minictk/cli/options.hpp"
#include "minictk/install/installer.hpp"

namespace minictk::cli {

// What a command is called with.
struct Invocation {
  const Arguments& arguments;
  const os::Variables& variables;
  Console& console;

  bool wants_json() const { return arguments.has("json"); }
  // Absolute, with a leading ~ taken for the home folder: no shell expands it in --prefix=~/x.
  Path path_of(const std::string& text) const;
  std::optional<Path> path_option(std::string_view name) const;
  store::Cache cache() const;
  source::Mirrors mirrors() const;
  install::Installer installer(const source::Mirrors& mirrors, bool check_every_file = false) const;
};

}  // namespace minictk::cli
