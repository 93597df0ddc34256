#pragma once

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/installed_cuda.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/toolkit/toolkit.hpp"

// The exports cannot clean a variable that a command or a Makefile sets after them. Nothing here
// does any I/O.
namespace minictk::select {

// A mismatch for each variable of the step that leads it to another CUDA. `exported` are those
// with which the command starts, and `setter` says who has changed them.
cuda::Findings judge_variables(const Step& step, const std::string& setter,
                               const os::Variables& exported, const toolkit::Toolkit& toolkit,
                               const cuda::FindCuda& find);

}  // namespace minictk::select
