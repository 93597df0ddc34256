// What is particular to a toolkit beside torch: it is link-only, and takes torch's wheels.
#pragma once

#include "minictk/select/decide.hpp"
#include "minictk/source/wheels.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// None unless the decision means torch, and the installed torch is for that CUDA.
source::Wheels wheels_that_serve(const Decision& decision);
cuda::Tree with_wheels(cuda::Tree tree, const source::Wheels& wheels, const Decision& decision);
// Undoes `with_wheels`, so that a cached toolkit can answer a request.
cuda::Tree as_it_was_resolved(cuda::Tree cached, const cuda::Request& request);
bool serves_beside_torch(const toolkit::Toolkit& toolkit, const cuda::Tree& wanted);

}  // namespace minictk::select
