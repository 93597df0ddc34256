#pragma once

#include <fcntl.h>

#include "kernel.hpp"
#include "text.hpp"

// The program that the hook has been loaded into.
namespace hook {

inline char** arguments;
inline char** variables;

// Null if it is not set. `start` ends in "=".
inline char** find_variable(View start) {
  for (auto** entry = variables; *entry != nullptr; ++entry) {
    if (View(*entry, start.size) == start) return entry;
  }
  return nullptr;
}

inline View variable(View start) {
  auto** entry = find_variable(start);
  return entry != nullptr ? View(*entry + start.size) : View();
}

inline bool exists(const char* path) { return kernel(SYS_faccessat, AT_FDCWD, path, F_OK) == 0; }

inline View own_path() {
  static char path[4096];
  const auto size = kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, Word{sizeof path - 1});
  return {path, size > 0 ? static_cast<std::size_t>(size) : 0};
}

}  // namespace hook
