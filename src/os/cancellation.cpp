#include "minictk/os/cancellation.hpp"

#include <algorithm>
#include <thread>

namespace minictk::os {

bool Cancellation::is_cancelled() const {
  return cancelled_ || (parent_ != nullptr ? parent_->is_cancelled() : was_interrupted());
}

void Cancellation::check() const {
  if (is_cancelled()) throw Cancelled();
}

void Cancellation::sleep(std::chrono::milliseconds duration) const {
  constexpr std::chrono::milliseconds step(20);
  for (; duration.count() > 0; duration -= step) {
    check();
    std::this_thread::sleep_for(std::min(step, duration));
  }
}

}  // namespace minictk::os
