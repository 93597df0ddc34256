#pragma once

#include "minictk/cuda/request.hpp"
#include "minictk/cuda/tree.hpp"
#include "minictk/select/remark.hpp"

namespace minictk::select {

// What the manifests lacked of the request.
Remarks remarks_on_gaps(const cuda::Tree& tree, const cuda::Request& request);

}  // namespace minictk::select
