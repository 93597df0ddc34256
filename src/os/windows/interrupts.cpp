#include <windows.h>

#include <cstdlib>

#include "minictk/os/cancellation.hpp"

namespace minictk::os {
namespace {

constexpr DWORD milliseconds_to_clean_up = 3000;
std::atomic<bool> interrupted = false;

// Runs on a thread of its own.
BOOL WINAPI note_interrupt(DWORD /*event*/) {
  if (!interrupted.exchange(true)) Sleep(milliseconds_to_clean_up);
  return FALSE;
}

}  // namespace

void catch_interrupts() { SetConsoleCtrlHandler(note_interrupt, TRUE); }

void stop_catching_interrupts() {
  SetConsoleCtrlHandler(note_interrupt, FALSE);
  Cancellation().check();
}

bool was_interrupted() { return interrupted; }

void exit_as_interrupted() { std::_Exit(130); }

}  // namespace minictk::os
