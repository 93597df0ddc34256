#pragma once

#include <optional>

#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// The value of an if(), from the words after that name, with each bracket as a word. Nothing unless
// the command's switches settle it.
std::optional<bool> evaluate_condition(const Strings& words, const Switches& given);

// As CMake reads a value.
bool is_true_for_cmake(const std::string& value);

}  // namespace minictk::detect
