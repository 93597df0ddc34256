#pragma once

#include "minictk/host/compiler_limits.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"

namespace minictk::select {

// Has the chosen host compiler replace those of a Makefile here that are missing or do not fit.
// One that it cannot replace, such as mpicxx, becomes a finding.
void judge_makefiles_compilers(Context& context, const host::CompilerLimits& limits,
                               Environment& environment);

}  // namespace minictk::select
