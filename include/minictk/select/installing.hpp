#pragma once

#include "minictk/detect/markers.hpp"
#include "minictk/os/process.hpp"

namespace minictk::select {

// What the command of `run` tells pip or uv. Nothing here does any I/O.
struct Installing {
  detect::Installation installation;
  // Of all its steps, and then the variables that choose an index, as their options.
  Strings words = {};
};

// `here` has the version of the Python that is found here, if its folders tell that.
Installing installing_in(const Strings& command, const os::Variables& variables,
                         detect::Installation here);

}  // namespace minictk::select
