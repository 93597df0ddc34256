#pragma once

#include "minictk/cuda/request.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/select/decide.hpp"
#include "minictk/select/remark.hpp"

namespace minictk::select {

// What the manifests lacked of the request.
Remarks remarks_on_gaps(const cuda::Tree& tree, const cuda::Request& request);
// Throws if a component lacks what it cannot work without.
void refuse_hole(const Decision& decision, const cuda::Tree& tree, const Strings& ignored = {});
// Throws if the tree is not what was asked for, wherever it came from.
void refuse_if_unmet(const Decision& decision, const cuda::Tree& tree);

}  // namespace minictk::select
