#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace minictk {

// How much of an archive is kept. Each holds the next.
enum class Subset : std::uint8_t { all, slim, link_only };

// As the option is spelt.
constexpr std::string_view subset_name(Subset subset) {
  constexpr std::array<std::string_view, 3> names = {"all", "slim", "link-only"};
  return names.at(static_cast<std::size_t>(subset));
}

constexpr bool holds(Subset larger, Subset smaller) { return larger <= smaller; }

}  // namespace minictk
