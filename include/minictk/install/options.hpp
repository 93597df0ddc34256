#pragma once

#include <chrono>
#include <optional>

#include "minictk/os/machine.hpp"

namespace minictk::install {

struct Options {
  bool copy = false;
  // Otherwise a stamp and a few probes vouch for a tree.
  bool check_every_file = false;
  bool reinstall = false;
  // --locked.
  bool must_match_lock = false;
  std::optional<unsigned> jobs = {};
  // How long a change to a prefix waits for the commands that use it.
  std::chrono::seconds timeout{30};

  unsigned threads() const { return jobs ? *jobs : os::usable_cores(); }
};

}  // namespace minictk::install
