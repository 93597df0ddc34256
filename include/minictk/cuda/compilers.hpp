#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// What --compiler says.
struct WantedCompiler {
  enum class Kind : std::uint8_t {
    unnamed,
    // The machine's if one fits, and otherwise GCC from conda-forge.
    automatic,
    system,
    gcc,
  };

  Kind kind = Kind::unnamed;
  // 13 for gcc@13.
  std::optional<unsigned> major = {};

  // Throws for a word that is none of these.
  static WantedCompiler parse(std::string_view text);
  std::string text() const;
  bool is_gcc() const { return kind == Kind::gcc; }
  bool operator==(const WantedCompiler&) const = default;
};

// Major versions of GCC. Both ends belong to it.
struct GccRange {
  unsigned oldest = 0;
  unsigned newest = 0;

  bool has(const Version& gcc) const { return oldest <= gcc[0] && gcc[0] <= newest; }
};

// conda-forge packs earlier ones in another way.
constexpr unsigned oldest_gcc_to_fetch = 9;

// For a toolkit that is not at hand. One that is says so itself, in crt/host_config.h.
unsigned newest_gcc_for(const Version& cuda);

}  // namespace minictk::cuda
