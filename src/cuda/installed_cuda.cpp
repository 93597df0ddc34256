#include "minictk/cuda/installed_cuda.hpp"

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/files.hpp"

namespace minictk::cuda {

bool is_name_of_a_root(const std::string& variable) {
  static const auto names =
      split("cuda cudahome cudapath cudaroot cudadir cudarootdir cudainstallpath ebrootcuda", " ");
  const auto name = replace_all(lower_case(variable), "_", "");
  return contains(names, name) || name.starts_with("cudatoolkit");
}

std::string root_around(std::string path) {
  // Longer ones first. compat/ is missing, since it holds a driver.
  static const auto parts = split(
      "extras/CUPTI/include extras/CUPTI/lib64 nvvm/bin nvvm/include nvvm/lib64 nvvm/libdevice "
      "include/cccl lib64/stubs lib/stubs lib64/pkgconfig lib/pkgconfig lib64/cmake lib/cmake "
      "lib/x64 bin/x64 "
      "lib/x86_64-linux-gnu lib/aarch64-linux-gnu pkgconfig include lib64 lib bin",
      " ");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  const bool is_file_of_bin = name_of(folder_of(path)) == "bin" && owner_of_tool(name_of(path));
  const bool is_cmake_package = name_of(folder_of(path)) == "cmake";
  const bool is_library =
      name_of(path).starts_with("lib") && (contains(name_of(path), ".so") || path.ends_with(".a"));
  if (is_file_of_bin || is_cmake_package || is_library) path = folder_of(path);
  for (const auto& part : parts) {
    if (path.ends_with("/" + part)) {
      path.resize(path.size() - part.size() - 1);
      break;
    }
  }
  return path;
}

}  // namespace minictk::cuda
