#include "minictk/detect/known_packages.hpp"

#include <algorithm>
#include <array>

#include "minictk/base/text.hpp"

namespace minictk::detect {
namespace {

constexpr auto package_rows = std::to_array<KnownPackage>({
    {.name = "CuPy",
     .places = "/cupy_backends/ /cupy/cuda/",
     .loads = "libnvrtc.so libcublas.so libcufft.so libcurand.so libcusolver.so libcusparse.so",
     .needs_headers = true,
     .has_optional_modules = true},
    {.name = "numba-cuda",
     .places = "/numba_cuda/",
     .loads = "libnvvm.so libnvrtc.so libnvJitLink.so libcudart.so",
     .needs_headers = true},
    // torch requires it, and none of what its extra names.
    {.name = "cuda-bindings", .places = "/cuda/bindings/", .has_optional_modules = true},
    {.name = "ONNX Runtime",
     .places = "/libonnxruntime_providers_cuda.so",
     .loads = "libcudnn.so libcufft.so"},
    {.name = "DeepSpeed",
     .distribution = "deepspeed",
     .compiles_with = "nvcc cublas curand cusolver cusparse",
     .needs_compiler = true},
    {.name = "FlashInfer",
     .distribution = "flashinfer-python",
     .compiles_with = "nvcc cublas curand",
     .needs_compiler = true},
    {.name = "PyCUDA", .distribution = "pycuda", .compiles_with = "nvcc", .needs_compiler = true},
    {.name = "Triton", .distribution = "triton", .needs_compiler = true},
    {.name = "Triton", .distribution = "pytorch-triton", .needs_compiler = true},
});

}  // namespace

bool KnownPackage::has(const Path& file) const {
  const auto is_in_its_path = [&](const std::string& place) {
    return contains(file.text(), place);
  };
  return std::ranges::any_of(split(places, " "), is_in_its_path);
}

std::span<const KnownPackage> known_packages() { return package_rows; }

}  // namespace minictk::detect
