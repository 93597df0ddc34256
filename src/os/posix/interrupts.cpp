#include <csignal>
#include <cstdlib>

#include "minictk/os/cancellation.hpp"

namespace minictk::os {
namespace {

std::atomic<int> caught_signal = 0;
std::atomic<int> catchers = 0;

void handle_with(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

}  // namespace

CatchInterrupts::CatchInterrupts() {
  if (catchers++ == 0) handle_with([](int signal) { caught_signal = signal; });
}

CatchInterrupts::~CatchInterrupts() {
  if (--catchers == 0) handle_with(SIG_DFL);
}

bool was_interrupted() { return caught_signal != 0; }

void exit_as_interrupted() {
  handle_with(SIG_DFL);
  std::raise(caught_signal);
  std::_Exit(128 + caught_signal);
}

}  // namespace minictk::os
