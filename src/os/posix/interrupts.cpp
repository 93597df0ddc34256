#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "minictk/os/cancellation.hpp"

namespace minictk::os {
namespace {

constexpr unsigned seconds_to_clean_up = 3;
std::atomic<int> caught_signal = 0;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(signal, &action, nullptr);
}

void handle_interrupts(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    ::sigaction(signal, nullptr, &earlier);
    // What nohup or a shell has made ignored stays so, also for the command of `run`.
    if (earlier.sa_handler != SIG_IGN) handle(signal, handler);
  }
}

}  // namespace

void catch_interrupts() {
  handle_interrupts([](int signal) {
    caught_signal = signal;
    handle(SIGALRM, [](int) { exit_as_interrupted(); });
    ::alarm(seconds_to_clean_up);
  });
}

void stop_catching_interrupts() {
  handle_interrupts(SIG_DFL);
  Cancellation().check();
}

bool was_interrupted() { return caught_signal != 0; }

void exit_as_interrupted() {
  handle_interrupts(SIG_DFL);
  std::raise(caught_signal);
  std::_Exit(128 + caught_signal);
}

}  // namespace minictk::os
