#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/member.hpp"

// The only files of NVIDIA's whose text minictk changes.
namespace minictk::toolkit {

// glibc 2.41 declares sinpi and cospi, and 2.42 rsqrt, as noexcept; crt/math_functions.h declares
// them without. Each such line gets a twin behind a test of glibc's version, since an older glibc
// would reject the twin. A header that NVIDIA has corrected comes back unchanged.
std::string patch_math_header(std::string_view header);
// The minor version, for a header as NVIDIA ships it.
std::optional<unsigned> first_glibc_that_rejects(std::string_view header);

// Roots a .pc file at its own place. `way_to_root` leads there from its folder.
std::string make_pkg_config_movable(std::string_view text, std::string_view way_to_root);
// For a library that comes without such a file. It belongs in lib/pkgconfig.
std::string pkg_config_for(std::string_view library, std::string_view version);
// CUDA 13 keeps Thrust in a folder that only nvcc adds.
std::string with_cccl_in_cflags(std::string_view text);

// By path, the new text of each CMake file that names a static library which is not among
// `members`, since find_package would fail on it. An empty text means that the file must go.
using CMakePatches = std::map<std::string, std::string>;
CMakePatches patch_cmake_exports(const Members& members,
                                 const std::function<std::string(const std::string&)>& read);

}  // namespace minictk::toolkit
