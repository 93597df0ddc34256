// `run` leaves no variable behind. So the cache remembers its toolkit, for a `doctor` that follows.
#pragma once

#include "minictk/select/locate.hpp"

namespace minictk::select {

// For the current folder, and for the project's top if --detect has started there.
void remember_run(Context& context, const toolkit::Toolkit& toolkit);

struct Examined {
  Location location;
  // The last `run` here has used it, and this shell has no toolkit active.
  bool is_used_through_run = false;
};

// As `locate_and_assemble`. But if nothing names a toolkit and none is active, it takes that of the
// last `run` in this folder or the nearest above it.
Examined locate_for_doctor(Context& context);

}  // namespace minictk::select
