#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk::cuda {

// The stem of the component or product that has a header, library or tool, written as in an
// #include, a linker flag, an error message, or a target or variable of CMake's.
std::optional<std::string> provider_of(std::string_view file);
// The same, but "cudnn@8" for libcudnn.so.8.
std::optional<std::string> provider_with_release(std::string_view file);
bool belongs_to_the_driver(std::string_view file);
// For a name that `provider_of` does not know.
Error no_provider(std::string_view file);
// The file that a library's name stands for: "libcublas_static.a" for -lcublas_static. Empty for a
// header or a tool.
std::string library_file_of(std::string_view name);
// The CUDA major that a name such as libcudart.so.11.0 belongs to.
std::optional<unsigned> cuda_major_of(std::string_view file);
// "/usr/local/cuda-12.4" for a path in such a folder of NVIDIA's installers; else empty.
std::string usual_root_in(std::string_view path);

}  // namespace minictk::cuda
