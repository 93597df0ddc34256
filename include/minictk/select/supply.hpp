#pragma once

#include "minictk/select/context.hpp"

namespace minictk::select {

// For `minictk supply`, which the exports have programs call: a library for the active toolkit, or
// a build tool, whose root it gives. It has the settings of the command that made those exports.
std::string supply(const std::string& name, const Context& caller);

}  // namespace minictk::select
