#pragma once

#include "minictk/archive/input.hpp"
#include "minictk/archive/scheduler.hpp"
#include "minictk/archive/writer.hpp"

namespace minictk::archive {

// Judges every member first, then inflates them side by side, largest first.
void read_zip(Input& zip, Writer& writer, Scheduler& scheduler,
              const os::Cancellation& cancellation);

}  // namespace minictk::archive
