#include "minictk/archive/arrival.hpp"

#include <algorithm>

#include "minictk/archive/scheduler.hpp"

namespace minictk::archive {

void Arrival::grow_to(std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  arrived_ = size;
  grown_.notify_all();
}

std::size_t Arrival::read_some(std::uint64_t offset, std::span<char> buffer,
                               const os::Cancellation& cancellation) {
  if (offset >= final_size_) return 0;
  if (would_wait(offset)) {
    std::unique_lock lock(mutex_);
    wait_until(grown_, lock, cancellation, [&] { return !would_wait(offset); });
  }
  return file_.read(offset,
                    buffer.first(std::min<std::uint64_t>(buffer.size(), arrived_ - offset)));
}

}  // namespace minictk::archive
