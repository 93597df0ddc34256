#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "minictk/base/text.hpp"

namespace minictk::cuda {

enum class TreeKind : std::uint8_t {
  cuda,
  // For programs that need no CUDA library. It still has a root, which an image may copy.
  empty,
  gcc,
  make,
  ninja,
  cmake,
  // The forward-compatibility package: a newer libcuda for an older kernel module.
  compat,
};

// A tool is a tree beside the toolkit. The store, locks, bundles and pruning know it by its row.
struct ToolRow {
  TreeKind kind;
  // In its key, and for its version in JSON.
  std::string_view name;
  std::string_view title;
  // The member that holds one in a bundle and in `fetch --json`.
  std::string_view role;
  // The member that lists them in a lock and in `cache list --json`.
  std::string_view roles;
  // Of a build tool: those that fetch it when they are first called, separated by spaces.
  std::string_view programs = {};
};

inline constexpr auto tool_rows = std::to_array<ToolRow>({
    {TreeKind::gcc, "gcc", "GCC", "compiler", "compilers"},
    {TreeKind::make, "make", "make", "make", "makes", "make"},
    {TreeKind::ninja, "ninja", "ninja", "ninja", "ninjas", "ninja"},
    {TreeKind::cmake, "cmake", "CMake", "cmake", "cmakes", "cmake ctest cpack"},
    {TreeKind::compat, "compat", "driver", "driver", "drivers"},
});

// Null for a program of no build tool.
inline const ToolRow* build_tool_with(const std::string& program) {
  for (const auto& row : tool_rows) {
    if (contains(split(row.programs, " "), program)) return &row;
  }
  return nullptr;
}

}  // namespace minictk::cuda
