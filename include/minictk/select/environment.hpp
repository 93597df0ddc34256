#pragma once

#include <vector>

#include "minictk/cuda/advice.hpp"
#include "minictk/host/host_compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/install/supply.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// The trees under which a command runs. Each is marked as in use while this lives.
struct Environment {
  toolkit::Toolkit cuda;
  std::vector<toolkit::Toolkit> tools = {};
  // The machine's, or one of the tools.
  host::HostCompiler compiler = {};
  // The folder of a newer libcuda that works here, and what the machine's driver comes to with it.
  std::optional<Path> newer_driver = {};
  std::optional<host::Driver> driver = {};
  // Why there is none, though the machine's own is too old.
  std::string why_no_newer_driver = {};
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
