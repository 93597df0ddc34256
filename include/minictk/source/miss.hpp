#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"

namespace minictk::source {

// An archive was not where its manifest says, or not what it says. Another manifest may do better.
struct Miss {
  std::exception_ptr error;
  // The digest that was expected, if other bytes came.
  std::optional<Sha256> archive = {};
};

// A download throws its miss, since that must stop the other threads. From here on it is a value.
std::optional<Miss> miss_in(const std::function<void()>& work);

}  // namespace minictk::source
