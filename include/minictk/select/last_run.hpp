// `run` leaves no variable behind. So the cache remembers its toolkit, for the commands that
// examine one.
#pragma once

#include "minictk/select/locate.hpp"

namespace minictk::select {

// For the current folder, and for the project's top if --detect has started there.
void remember_run(Context& context, const toolkit::Toolkit& toolkit);

// That of the last `run` in this folder or the nearest above it. Nothing if the command names a
// toolkit, or one is active.
std::optional<toolkit::Toolkit> toolkit_of_last_run(Context& context);

struct Examined {
  Location location;
  // The last `run` here has used it, and this shell has no toolkit active.
  bool is_used_through_run = false;
};

// As `locate_and_assemble`, but `toolkit_of_last_run` comes first.
Examined locate_for_doctor(Context& context);
// As `obtain`. But with nothing named, it is the active toolkit or that of the last `run`.
toolkit::Toolkit toolkit_to_test(Context& context);

}  // namespace minictk::select
