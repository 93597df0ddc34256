#include "minictk/archive/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"

namespace minictk::archive {
namespace {

// NVIDIA's block with its dictionary.
constexpr std::uint64_t usual_block_room = 32 * limits::mebibyte;

}  // namespace

Scheduler::Scheduler(unsigned cores, std::uint64_t machine_memory)
    : cores_(cores),
      free_cores_(cores),
      free_room_(cores == 1 ? 0 : std::min((cores + 1) * usual_block_room, machine_memory / 4)) {}

void Scheduler::Turn::take(Priority priority) {
  // Coarse, or two decoders with equal work would trade places after every chunk.
  priority.work_left /= 2 * limits::mebibyte;
  cancellation_.check();
  std::unique_lock lock(scheduler_.mutex_);
  auto& waiting = scheduler_.waiting_;
  const auto is_first = [&] { return waiting.empty() || *waiting.rbegin() <= priority; };
  if (is_held_ && is_first()) return;
  if (std::exchange(is_held_, false)) {
    ++scheduler_.free_cores_;
    scheduler_.turn_freed_.notify_all();
  }
  const auto place = waiting.insert(priority);
  try {
    wait_until(scheduler_.turn_freed_, lock, cancellation_,
               [&] { return scheduler_.free_cores_ > 0 && is_first(); });
  } catch (const os::Cancelled&) {
    waiting.erase(place);
    scheduler_.turn_freed_.notify_all();
    throw;
  }
  waiting.erase(place);
  is_held_ = true;
  if (--scheduler_.free_cores_ > 0) scheduler_.turn_freed_.notify_all();
}

void Scheduler::Turn::give_up() {
  if (!std::exchange(is_held_, false)) return;
  const std::scoped_lock lock(scheduler_.mutex_);
  ++scheduler_.free_cores_;
  scheduler_.turn_freed_.notify_all();
}

bool Scheduler::reserve(std::uint64_t bytes, const std::function<bool()>& is_awaited,
                        const os::Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  wait_until(room_freed_, lock, cancellation, [&] { return is_awaited() || bytes <= free_room_; });
  if (is_awaited()) return false;
  free_room_ -= bytes;
  return true;
}

void Scheduler::release(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  free_room_ += bytes;
  room_freed_.notify_all();
}

Scheduler::Buffer Scheduler::take_buffer() {
  const std::scoped_lock lock(mutex_);
  if (spare_buffers_.empty()) return std::make_unique_for_overwrite<char[]>(chunk_bytes);
  auto buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  return buffer;
}

void Scheduler::return_buffer(Buffer buffer) {
  const std::scoped_lock lock(mutex_);
  if (buffer) spare_buffers_.push_back(std::move(buffer));
}

}  // namespace minictk::archive
