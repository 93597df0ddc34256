#pragma once

#include <optional>

#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// Among the switches, it says that a CMake file begins with only those.
inline constexpr auto no_other_variable_is_set = "--no-other-variable";

// The value of an if(), from the words after that name, with each bracket as a word. Nothing unless
// the command's switches settle it.
std::optional<bool> evaluate_condition(const Strings& words, const Switches& given);

// As CMake reads a value.
bool is_true_for_cmake(const std::string& value);

}  // namespace minictk::detect
