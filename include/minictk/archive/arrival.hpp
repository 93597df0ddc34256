#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "minictk/archive/input.hpp"
#include "minictk/os/file.hpp"

namespace minictk::archive {

// A file that is read while it is still being written.
class Arrival : public Input {
 public:
  Arrival(const os::File& file, std::uint64_t final_size) : file_(file), final_size_(final_size) {}

  void grow_to(std::uint64_t size);

  std::uint64_t size() const override { return final_size_; }
  bool would_wait(std::uint64_t offset) const override {
    return offset >= arrived_ && offset < final_size_;
  }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer,
                        const os::Cancellation& cancellation) override;

 private:
  const os::File& file_;
  const std::uint64_t final_size_;
  std::atomic<std::uint64_t> arrived_ = 0;
  std::mutex mutex_;
  std::condition_variable grown_;
};

}  // namespace minictk::archive
