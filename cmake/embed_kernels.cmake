# Writes the files of kernels/ into a source file, whose path it leaves in embedded_kernels.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(kernel_rows "")
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel FILENAME name)
  file(READ "${kernel}" text)
  string(APPEND kernel_rows "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
set(embedded_kernels "${PROJECT_BINARY_DIR}/embedded_kernels.cpp")
file(CONFIGURE OUTPUT "${embedded_kernels}" @ONLY CONTENT [[
#include "minictk/check/kernels.hpp"
std::span<const minictk::check::KernelSource> minictk::check::kernel_sources() {
  static constexpr KernelSource sources[] = {
@kernel_rows@};
  return sources;
}
]])
