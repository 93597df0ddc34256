#pragma once

#include "minictk/detect/markers.hpp"
#include "minictk/os/process.hpp"

namespace minictk::select {

// What the command of `run` tells pip or uv. Nothing here does any I/O.
struct Installing {
  detect::Installation installation;
  // Of the steps that run an installer, or of all if none plainly does.
  Strings words = {};
  // Where that runs, and where the project lies if it installs only one. Both are from the current
  // folder.
  std::string folder = ".";
  std::string project = ".";
  // Each step runs an installer.
  bool only_installs = false;
};

// `here` has the version of the Python that is found here, if its folders tell that.
Installing installing_in(const Strings& command, const os::Variables& variables,
                         detect::Installation here);

}  // namespace minictk::select
