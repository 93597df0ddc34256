#pragma once

#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// Throws BadValue if a lock's tree says one thing and its artifacts another, as after a merge.
void refuse_contradictions(const Tree& tree);

}  // namespace minictk::cuda
