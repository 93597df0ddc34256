#pragma once

#include <cstdint>

namespace minictk {

// How much of an archive is kept. Each holds the next.
enum class Subset : std::uint8_t { all, slim };

constexpr bool holds(Subset larger, Subset smaller) { return larger <= smaller; }

}  // namespace minictk
