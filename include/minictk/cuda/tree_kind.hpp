#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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
};

inline constexpr auto tool_rows = std::to_array<ToolRow>({
    {TreeKind::gcc, "gcc", "GCC", "compiler", "compilers"},
    {TreeKind::make, "make", "make", "make", "makes"},
    {TreeKind::ninja, "ninja", "ninja", "ninja", "ninjas"},
    {TreeKind::cmake, "cmake", "CMake", "cmake", "cmakes"},
    {TreeKind::compat, "compat", "driver", "driver", "drivers"},
});

}  // namespace minictk::cuda
