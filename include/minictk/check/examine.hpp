// Which checks `fetch`, `test` and `doctor` make, and on which toolkit.
#pragma once

#include <functional>

#include "minictk/check/self_test.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/select/context.hpp"

namespace minictk::check {

Setup setup_of(select::Context& context, const toolkit::Toolkit& toolkit, select::Purpose purpose);

// Warns of a driver that does not run this toolkit, and makes the self-test unless it has passed
// before. Gives no check for another platform's toolkit, or if nothing could be tested.
Checks after_fetch(select::Context& context, const toolkit::Toolkit& toolkit, bool with_self_test);
// The self-test, whether or not it has passed before.
Checks test(select::Context& context, const Setup& setup, Requirements required);

// Gives the line that makes the user's shell use a toolkit.
using ActivationCommand = std::function<std::string(const toolkit::Toolkit&)>;
Checks examine(select::Context& context, const ActivationCommand& activation_command);

}  // namespace minictk::check
