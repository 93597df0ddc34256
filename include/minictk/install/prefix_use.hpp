#pragma once

#include <optional>

#include "minictk/cuda/selection.hpp"

// What may happen to a prefix while a build runs on it.
namespace minictk::install {

// Whether the change would take something from that build. Adding files or repairing them does not.
bool disturbs_a_build(const cuda::Selection& held, const cuda::Selection& next);

// A selection that serves `wanted`, and to which `held` can grow under that build; nothing if there
// is none. It is `held` itself if that serves already.
std::optional<cuda::Selection> grown_to_serve(const cuda::Selection& held, cuda::Selection wanted);

}  // namespace minictk::install
