#pragma once

#include <optional>

namespace minictk::detect {

// Nothing where it is not known.
using Truth = std::optional<bool>;

inline Truth negated(Truth value) { return value ? Truth(!*value) : std::nullopt; }

inline Truth both(Truth a, Truth b) {
  if (a == false || b == false) return false;
  return a && b ? Truth(true) : std::nullopt;
}

inline Truth either(Truth a, Truth b) { return negated(both(negated(a), negated(b))); }

}  // namespace minictk::detect
