#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/text.hpp"

namespace minictk::cuda {

// Which component or product has a file, by stem. Names are exact but for their case.

// As it is included.
std::optional<std::string> owner_of_header(std::string_view header);
// As it is linked: "cublasLt", "cudart_static".
std::optional<std::string> owner_of_library(std::string_view name);
std::optional<std::string> owner_of_tool(std::string_view name);

// How the files of that component's libraries begin, in lower case, as "libcublaslt". Sorted.
Strings libraries_of(std::string_view stem);

}  // namespace minictk::cuda
