#pragma once

#include <string>

namespace minictk::detect {

// The rest of the first line that begins with `key`.
std::string rest_of_line(const std::string& text, const std::string& key);

// `cache` is the text of a CMakeCache.txt. Empty for what CMake has not found.
std::string cache_entry(const std::string& cache, const std::string& name);

}  // namespace minictk::detect
