#pragma once

#include "../include/minictk/select/cmake_modes.hpp"
#include "process.hpp"

// Gives each configure of CMake one more option, however it was started. No variable would do:
// CMAKE_TOOLCHAIN_FILE hides a project's own, and fails CMake 4.5 if the command names another.
namespace hook {

inline bool names_another_mode(View word) {
  for (View modes = minictk::select::other_cmake_modes; modes.size > 0;) {
    const auto mode = modes.take_until(' ');
    if (mode.ends_with("*") ? word.starts_with({mode.data, mode.size - 1}) : word == mode)
      return true;
  }
  return false;
}

// Nothing of the program has run yet, so it can start anew unnoticed.
inline void give_cmake_its_option() {
  static const char* words[4096];
  constexpr auto most = (sizeof words / sizeof words[0]) - 2;
  const auto option = variable("MINICTK_ACTIVE_CMAKE_OPTION=");
  if (option.size == 0 || own_path().name() != "cmake" || arguments[1] == nullptr) return;
  words[0] = arguments[0];
  words[1] = option.data;
  for (std::size_t i = 1; arguments[i] != nullptr; ++i) {
    if (i == most || option == arguments[i] || names_another_mode(arguments[i])) return;
    words[i + 1] = arguments[i];
  }
  kernel(SYS_execve, own_path().data, words, variables);
}

}  // namespace hook
