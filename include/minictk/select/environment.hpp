#pragma once

#include <vector>

#include "minictk/cuda/advice.hpp"
#include "minictk/host/host_compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/install/supply.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// For a machine whose own driver is too old.
struct NewerDriver {
  // Has a libcuda that works here.
  std::optional<Path> folder = {};
  // What the machine's driver comes to with that.
  std::optional<host::Driver> driver = {};
  // Why there is none.
  std::string obstacle = {};
};

// The trees under which a command runs. Each is marked as in use while this lives.
struct Environment {
  toolkit::Toolkit cuda;
  std::vector<toolkit::Toolkit> tools = {};
  // The machine's, or one of the tools.
  host::HostCompiler compiler = {};
  NewerDriver newer_driver = {};
  // What would fail a build, though the trees are sound.
  cuda::Findings findings = {};
  // What the tools have just cost.
  install::Downloads downloads = {};

  // For `run`, whose command takes this process's place.
  void keep_across_exec() const;
};

// As "GCC 14.4.0".
Strings titles_of(const std::vector<toolkit::Toolkit>& tools);

}  // namespace minictk::select
