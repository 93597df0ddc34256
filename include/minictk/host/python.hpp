#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/os/process.hpp"

namespace minictk::host {

// The Python that a build here would use.
struct Python {
  // A virtual or a conda environment. It need not exist yet.
  std::optional<Path> environment = {};
  // What can be asked where a package lies, in the order to try.
  Strings programs = {"python", "python3"};

  // It was found in a project, and nobody has named or activated it.
  bool has_come_with_project = false;

  std::string description() const;
  // Where its packages lie, as far as that can be told without running it.
  std::vector<Path> sites() const;
  // The same, or with no environment the usual places for its program.
  std::vector<Path> likely_sites(const os::Variables& variables) const;
  // The same, but one behind a launcher such as pyenv's is run and asked. That takes long.
  std::vector<Path> sites_by_asking(const os::Variables& variables) const;
};

// The one that `command` will run, if its words tell. Takes the first of these:
//
// 1. `named`, which is --python. Throws if that is no program and no folder.
// 2. That of the command's own program, if this is python or pip, or lies in an environment.
// 3. For uv, and wherever none is active: UV_PROJECT_ENVIRONMENT, or the .venv beside a uv.lock.
// 4. The active environment, unless that is conda's base.
// 5. The nearest .venv, from `start` upwards. A project with a uv.lock is about to get one.
// 6. The Python on PATH.
Python find_python(const std::string& named, const Strings& command, const Path& start,
                   const os::Variables& variables);

}  // namespace minictk::host
