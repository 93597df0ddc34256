#include "minictk/os/machine.hpp"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace minictk::os {

void prepare_process() {
  // Git Bash would keep a carriage return as part of a path.
  _setmode(_fileno(stdout), _O_BINARY);
  // Shells decode a program's output by the console's code page, which outlives the program.
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });
}

std::string architecture() {
  // Only this call sees through the emulation of x86-64 on Arm.
  USHORT emulated = 0;
  USHORT machine = 0;
  IsWow64Process2(GetCurrentProcess(), &emulated, &machine);
  return machine == IMAGE_FILE_MACHINE_ARM64 ? "aarch64" : "x86_64";
}

bool is_jetson() { return false; }

unsigned usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  return allowed != 0 ? static_cast<unsigned>(std::popcount(allowed))
                      : std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t usable_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

// Schannel asks the system's own store.
std::optional<Path> certificate_bundle() { return std::nullopt; }

std::optional<unsigned> terminal_width(Stream stream) {
  HANDLE console = GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
      !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
    return std::nullopt;
  }
  return static_cast<unsigned>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// The minute in which the system started.
std::string boot_id() {
  return std::to_string((seconds_now() - static_cast<std::int64_t>(GetTickCount64() / 1000)) / 60);
}

std::int64_t seconds_now() { return std::time(nullptr); }

}  // namespace minictk::os
