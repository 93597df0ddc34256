#pragma once

#include "minictk/cli/chooser.hpp"
#include "minictk/os/lock.hpp"

namespace minictk::cli {

// What minictk.lock is to become.
struct LockUpdate {
  Path path;
  std::optional<project::LockFile> earlier;
  project::LockFile next;
  bool is_needed = false;

  static LockUpdate plan(const Invocation& invocation, const Chooser& chooser,
                         const source::Mirrors& mirrors);
  // Says what it has done, and what the lock loses unless that is the point.
  void write(Console& console, bool warn_of_losses) const;
};

// Taken before the files are read, so that a second writer builds on the first one's work.
os::TransientLock lock_for_writing(const Invocation& invocation);

}  // namespace minictk::cli
