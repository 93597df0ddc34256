#pragma once

#include "process.hpp"

// Gives each configure of CMake one more option, however it was started. No variable would do:
// CMAKE_TOOLCHAIN_FILE hides a project's own, and fails CMake 4.5 if the command names another.
namespace hook {

// With one of these CMake configures nothing, or only a folder that has had the option.
inline bool asks_for_no_new_configure(View word) {
  View others =
      "--build --install --open --workflow --find-package --system-information "
      "--check-build-system --regenerate-during-build --copyright --print-config-dir "
      "-E -N -h -H -help -usage -version /V /?";
  while (others.size > 0) {
    if (others.take_until(' ') == word) return true;
  }
  return word.starts_with("-P") || word.starts_with("--help") || word.starts_with("--version") ||
         word.starts_with("--list-presets");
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
    if (i == most || option == arguments[i] || asks_for_no_new_configure(arguments[i])) return;
    words[i + 1] = arguments[i];
  }
  kernel(SYS_execve, own_path().data, words, variables);
}

}  // namespace hook
