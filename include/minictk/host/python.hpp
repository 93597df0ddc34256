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

  std::string description() const;
  // Where its packages lie, as far as that can be told without running it.
  std::vector<Path> sites() const;
};

// Takes the first of these, much as uv does:
//
// 1. `named`, which is --python. Throws if that is no program and no folder.
// 2. UV_PROJECT_ENVIRONMENT, or the .venv of a project that has a uv.lock.
// 3. The active environment, unless that is conda's base.
// 4. The nearest .venv, from `start` upwards. A project with a uv.lock is about to get one.
// 5. The Python on PATH.
Python find_python(const std::string& named, const Path& start, const os::Variables& variables);

}  // namespace minictk::host
