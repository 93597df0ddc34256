#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "minictk/base/path.hpp"

namespace minictk::source::conda {

// Tells a micromamba that works from one that is stuck, by whether its folder changes.
class Watch {
 public:
  struct Timeouts {
    std::chrono::seconds for_an_answer;
    std::chrono::seconds for_more;
  };

  Watch(Path folder, Timeouts timeouts, std::function<void()> show_progress)
      : folder_(std::move(folder)), timeouts_(timeouts), show_progress_(std::move(show_progress)) {}

  bool keeps_waiting();
  // The one that holds now.
  std::chrono::seconds timeout() const;
  bool has_outgrown_the_limit() const;

 private:
  using Clock = std::chrono::steady_clock;

  void look();

  Path folder_;
  Timeouts timeouts_;
  std::function<void()> show_progress_;
  std::uint64_t bytes_ = 0;
  std::uint64_t files_ = 0;
  Clock::time_point shown_ = Clock::now();
  Clock::time_point measured_ = shown_;
  Clock::time_point changed_ = shown_;
};

}  // namespace minictk::source::conda
