#pragma once

#include <optional>

#include "minictk/cuda/tree.hpp"

// What may happen to a prefix while a build runs on it.
namespace minictk::install {

// Whether the change would take something from that build. Adding files or repairing them does not.
bool disturbs_a_build(const cuda::Tree& present, const cuda::Tree& next);

// A tree that serves `wanted`, and to which `present` can grow under that build; nothing if
// there is none. It is `present` itself if that serves already.
std::optional<cuda::Tree> grown_to_serve(const cuda::Tree& present, cuda::Tree wanted);

}  // namespace minictk::install
