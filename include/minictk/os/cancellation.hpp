#pragma once

#include <atomic>
#include <chrono>
#include <exception>

namespace minictk::os {

// From here on Ctrl-C, SIGTERM and SIGHUP cancel every Cancellation instead of ending the process,
// so that staging folders are removed on the way out. Only `main` calls it. A second signal, or
// work that looks at no Cancellation for some seconds, ends the process where it stands.
void catch_interrupts();
// Throws for one that came before, so that none is lost between the two states.
void stop_catching_interrupts();
bool was_interrupted();
// Ends the process as the caught signal would have, so that a calling shell stops too.
[[noreturn]] void exit_as_interrupted();

// Thrown by work that was cancelled. It is no Error, so code that makes do without a failed step
// cannot swallow a Ctrl-C.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// Cancelled by its owner, by its parent, or by an interrupt.
class Cancellation {
 public:
  Cancellation() = default;
  explicit Cancellation(const Cancellation* parent) : parent_(parent) {}

  void cancel() { cancelled_ = true; }
  bool is_cancelled() const;
  // Both throw Cancelled once it is.
  void check() const;
  void sleep(std::chrono::milliseconds duration) const;

 private:
  const Cancellation* parent_ = nullptr;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace minictk::os
