#pragma once

#include <algorithm>
#include <climits>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// A range of CUDA's major releases.
struct Majors {
  unsigned oldest = 0;
  unsigned newest = UINT_MAX;

  static Majors only(unsigned major) { return {major, major}; }
  bool is_empty() const { return oldest > newest; }
  bool is_one() const { return oldest == newest; }
  bool has(unsigned major) const { return oldest <= major && major <= newest; }
  [[nodiscard]] Majors shared_with(const Majors& other) const {
    return {std::max(oldest, other.oldest), std::min(newest, other.newest)};
  }
  // "CUDA 12", or "CUDA 11 to 12".
  std::string text() const;
  bool operator==(const Majors&) const = default;
};

// The name under which the loader seeks one of CUDA's shared libraries on Linux.
struct Soname {
  // "libcublasLt.so.12".
  std::string text;
  // The component that has it.
  std::string stem;

  // Nothing for any other library, or for one of the driver's.
  static std::optional<Soname> parse(std::string_view text);

  // "libcublasLt".
  std::string_view library() const { return std::string_view(text).substr(0, text.find(".so")); }
  bool has_version() const { return !text.ends_with(".so"); }
  // Those that ship a library of this name.
  Majors majors() const;
  // For a library that NVIDIA has stopped shipping.
  std::optional<Version> last_line() const;
  // For the few names that change with each minor release, as libnvrtc-builtins.so.12.4 does.
  std::optional<Version> line() const;
};

}  // namespace minictk::cuda
