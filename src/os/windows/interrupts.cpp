#include <windows.h>

#include <cstdlib>

#include "minictk/os/cancellation.hpp"

namespace minictk::os {
namespace {

std::atomic<bool> interrupted = false;

BOOL WINAPI note_interrupt(DWORD /*event*/) { return interrupted.exchange(true) ? FALSE : TRUE; }

}  // namespace

CatchInterrupts::CatchInterrupts() { SetConsoleCtrlHandler(note_interrupt, TRUE); }

CatchInterrupts::~CatchInterrupts() { SetConsoleCtrlHandler(note_interrupt, FALSE); }

bool was_interrupted() { return interrupted; }

void exit_as_interrupted() { std::_Exit(130); }

}  // namespace minictk::os
