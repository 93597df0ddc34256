#pragma once

#include "minictk/base/text.hpp"

namespace minictk::source::conda {

// Stubs for the libraries of which conda-forge has none. Nothing here does any I/O.

// Those that these headers name and that begin so, also after underscores. Sorted.
Strings functions_named_in(std::string_view headers, std::string_view start);

// A shared library that a linker takes for the real one. It has no code, and cannot be loaded.
std::string stub_library(const std::string& soname, const Strings& functions, bool is_for_arm);

}  // namespace minictk::source::conda
