#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace minictk::cuda {

// The stem of the component or product that has a header, library or tool, written as in an
// #include, a linker flag, an error message or a CMake target.
std::optional<std::string> provider_of(std::string_view file);

}  // namespace minictk::cuda
