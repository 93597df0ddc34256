#pragma once

#include "minictk/select/context.hpp"

namespace minictk::select {

// Whether --source conda may get what this error says NVIDIA's server or the mirrors did not give.
bool may_conda_help(Context& context, const Error& error);

}  // namespace minictk::select
