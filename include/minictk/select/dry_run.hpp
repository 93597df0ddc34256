#pragma once

#include "minictk/cuda/advice.hpp"
#include "minictk/os/process.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// Has make print what this build would run under `variables`, and judges each compiler's words.
// Only make knows which conditions hold, and which targets are built.
cuda::Findings judge_dry_run(const Build& make, const toolkit::Toolkit& toolkit,
                             const os::Variables& variables);

}  // namespace minictk::select
