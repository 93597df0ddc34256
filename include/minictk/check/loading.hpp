#pragma once

#include "minictk/check/check.hpp"
#include "minictk/os/process.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// Has the system's loader map each shared library of the toolkit and bind its symbols, as it would
// for a program. That needs no compiler and no GPU. `variables` include the exports.
Checks load_each_library(const toolkit::Toolkit& toolkit, const os::Variables& variables);

// From what the loader has printed about that file.
Check judge_loading(const std::string& library, const os::Outcome& outcome);

}  // namespace minictk::check
