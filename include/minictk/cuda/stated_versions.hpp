#pragma once

#include <optional>

#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// What the versions in a list of package names come to. Only a product's can choose its release.

// The CUDA release that the first such name is for; nothing if none says.
std::optional<Version> release_stated_in(const Strings& names);
// A sentence for each name whose version is not the tree's.
Strings versions_unmet(const Strings& names, const Tree& tree);

}  // namespace minictk::cuda
