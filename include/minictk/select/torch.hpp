// What is particular to a toolkit beside torch: it is link-only, and takes torch's wheels.
#pragma once

#include "minictk/select/decide.hpp"
#include "minictk/source/wheels.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// None unless the decision means torch, and the installed torch is for that CUDA.
source::Wheels wheels_that_serve(const Decision& decision);
cuda::Selection with_wheels(cuda::Selection selection, const source::Wheels& wheels,
                            const Decision& decision);
// Undoes `with_wheels`, so that a cached toolkit can answer a request.
cuda::Selection as_it_was_resolved(cuda::Selection cached, const cuda::Request& request);
bool serves_beside_torch(const toolkit::Toolkit& toolkit, const cuda::Selection& wanted);

}  // namespace minictk::select
