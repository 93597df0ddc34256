#pragma once

#include <optional>

#include "minictk/cuda/selection.hpp"

// What may happen to a prefix while a build runs on it.
namespace minictk::install {

// Whether the change would take something from that build. Adding files or repairing them does not.
bool disturbs_a_build(const cuda::Selection& present, const cuda::Selection& next);

// A selection that serves `wanted`, and to which `present` can grow under that build; nothing if
// there is none. It is `present` itself if that serves already.
std::optional<cuda::Selection> grown_to_serve(const cuda::Selection& present,
                                              cuda::Selection wanted);

}  // namespace minictk::install
