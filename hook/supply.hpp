#pragma once

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "process.hpp"

// Runs `minictk supply NAME`, so that the program notices nothing but the wait.
//
// A child that calls exec sends SIGCHLD when it ends, and any wait() of the program's could take
// its status. So a go-between, which never calls exec, is minictk's parent. Both share the
// program's memory, which may be too large to copy.
namespace hook {

struct Supply {
  // Copies, since a program that renames itself writes over its variables.
  Buffer<1U << 20U> bytes;
  char* variables[4096];
  const char* program;
  const char* library;
  bool is_under_valgrind;
  alignas(16) char stacks[2][1U << 14U];
};

inline Supply supply;

inline void keep_variables_for_minictk() {
  constexpr auto most = (sizeof supply.variables / sizeof(char*)) - 1;
  supply.is_under_valgrind = variable("LD_PRELOAD=").has("vgpreload");
  std::size_t count = 0;
  for (auto** entry = variables; *entry != nullptr && count < most; ++entry) {
    const View text(*entry);
    // Such as LD_PRELOAD, or the one by which ldd has the loader only print.
    if (text.starts_with("LD_") && !text.starts_with("LD_LIBRARY_PATH=")) continue;
    auto* copy = supply.variables[count++] = supply.bytes.end();
    supply.bytes += View(text.data, text.size + 1);
    const View name("MINICTK_ACTIVE_PROGRAM=");
    if (text.starts_with(name)) supply.program = copy + name.size;
  }
}

inline std::uint64_t block_signals(std::uint64_t mask) {
  std::uint64_t earlier = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &earlier, Word{sizeof mask});
  return earlier;
}

inline void handle_as_default(int signal) {
  static const Word zeros[4] = {};
  kernel(SYS_rt_sigaction, signal, zeros, 0, Word{sizeof(std::uint64_t)});
}

// A signal that the program would live through must not end the download, as under nohup. Only an
// interruption that the program handles must.
inline void drop_handler(int signal) {
  constexpr Word ignored = 1;
  Word action[4] = {};
  kernel(SYS_rt_sigaction, signal, 0, action, Word{sizeof(std::uint64_t)});
  const bool interrupts = (signal == SIGINT || signal == SIGTERM) && action[0] != ignored;
  if (interrupts || signal == SIGCHLD || action[0] == 0) {
    handle_as_default(signal);
    return;
  }
  action[0] = ignored;
  kernel(SYS_rt_sigaction, signal, action, 0, Word{sizeof(std::uint64_t)});
}

inline bool ends_well(Word child) {
  int status = -1;
  while (child > 0 && kernel(SYS_wait4, child, &status, __WALL) == -EINTR) {
  }
  return status == 0;
}

inline int become_minictk() {
  kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGTERM);
  // The program's stdout may be data, and its stdin is its own.
  kernel(SYS_dup3, 2, 1);
  kernel(SYS_dup3, kernel(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY | O_CLOEXEC), 0);
  for (int signal = 1; signal <= 64; ++signal) drop_handler(signal);
  block_signals(0);
  // One that has moved may still be on PATH.
  const char* words[] = {"/usr/bin/env", "minictk", "supply", supply.library, nullptr};
  kernel(SYS_execve, supply.program, words + 1, supply.variables);
  kernel(SYS_execve, words[0], words, supply.variables);
  return 127;
}

inline int go_between() {
  kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  handle_as_default(SIGCHLD);
  auto* stack = supply.stacks[1] + sizeof supply.stacks[1];
  return ends_well(start_on_stack(CLONE_VM | CLONE_VFORK | SIGCHLD, stack, become_minictk)) ? 0 : 1;
}

// False if minictk has said why the library cannot be had. The loader's lock keeps threads apart.
inline bool ask_minictk_for(const char* library) {
  supply.library = library;
  // Or a handler of the program's could run in a child.
  const auto earlier = block_signals(UINT64_MAX);
  auto* stack = supply.stacks[0] + sizeof supply.stacks[0];
  auto child = supply.is_under_valgrind ? -EINVAL : start_on_stack(CLONE_VM, stack, go_between);
  // valgrind and qemu know only the usual kinds of child.
  if (child < 0) child = start_on_stack(CLONE_VM | CLONE_VFORK | SIGCHLD, stack, become_minictk);
  block_signals(earlier);
  return ends_well(child);
}

}  // namespace hook
