#pragma once

#include "minictk/base/progress.hpp"
#include "minictk/os/process.hpp"

namespace minictk::select {

// For `minictk supply`, which the exports have programs call. It works on the active toolkit, with
// the settings of the command that made those exports.
void supply(const std::string& name, const os::Variables& variables, Progress& progress);

}  // namespace minictk::select
