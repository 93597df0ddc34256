#pragma once

#include <compare>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "minictk/os/cancellation.hpp"

namespace minictk::archive {

// Shares the cores and the memory among the decoders of all archives.
//
// Each decoder is a thread that works only during its turn, and offers the turn to a more urgent
// one after every chunk. Whoever has the most left goes first, so all end together. A pool of
// run-to-completion tasks was rejected: a one-block archive is a single task of several seconds,
// which would hold a core while it waited for the network.
class Scheduler {
 public:
  static constexpr std::size_t chunk_bytes = 1U << 19U;
  using Buffer = std::unique_ptr<char[]>;

  enum class Urgency : std::uint8_t { ahead_of_reader, awaited, critical_path };
  struct Priority {
    Urgency urgency = Urgency::awaited;
    std::uint64_t work_left = 0;
    auto operator<=>(const Priority&) const = default;
  };

  class Turn {
   public:
    Turn(Scheduler& scheduler, const os::Cancellation& cancellation)
        : scheduler_(scheduler), cancellation_(cancellation) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { give_up(); }

    // Returns at once if it is held and nothing more urgent waits.
    void take(Priority priority);
    // Call before anything that may block.
    void give_up();

   private:
    Scheduler& scheduler_;
    const os::Cancellation& cancellation_;
    bool is_held_ = false;
  };

  Scheduler(unsigned cores, std::uint64_t machine_memory);
  unsigned cores() const { return cores_; }

  // Waits for room to decode a block ahead of its reader. Returns false, with nothing reserved,
  // once `is_awaited`: such a block streams and needs no room, so no archive can starve.
  bool reserve(std::uint64_t bytes, const std::function<bool()>& is_awaited,
               const os::Cancellation& cancellation);
  void release(std::uint64_t bytes);

  // Buffers are reused, since faulting in fresh pages costs as much as filling them.
  Buffer take_buffer();
  void return_buffer(Buffer buffer);

 private:
  const unsigned cores_;
  std::mutex mutex_;
  std::condition_variable turn_freed_;
  std::condition_variable room_freed_;
  unsigned free_cores_;
  std::uint64_t free_room_;
  std::multiset<Priority> waiting_;
  std::vector<Buffer> spare_buffers_;
};

// Cancelling wakes nobody, so every wait looks for it now and then.
template <class Condition>
void wait_until(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                const os::Cancellation& cancellation, const Condition& condition) {
  for (cancellation.check(); !condition(); cancellation.check())
    changed.wait_for(lock, std::chrono::milliseconds(50));
}

}  // namespace minictk::archive
