#pragma once

#include "minictk/check/build_folder.hpp"

namespace minictk::check {

// Has the system's loader map each shared library of the toolkit and bind its symbols, as it would
// for a program. That needs no compiler and no GPU.
Checks load_each_library(const Setup& setup);

bool has_library_to_load(const toolkit::Toolkit& toolkit);

// From what the loader has printed about that file. A lack of the components in `left_out` is no
// failure.
Check judge_loading(const std::string& library, const os::Outcome& outcome, const Strings& brought,
                    const Strings& left_out);

}  // namespace minictk::check
