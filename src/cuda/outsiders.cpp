#include "minictk/cuda/outsiders.hpp"

#include <array>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::cuda {
namespace {

// clang-format off
constexpr auto outsiders = std::to_array<Outsider>({
    {"TensorRT", "tensorrt nvinfer nvonnxparser",
     "NVIDIA ships it as its own download, as the package libnvinfer-dev, and for Python as the "
     "wheel tensorrt"},
    {"cuDNN's front end", "cudnn_frontend",
     "it is a library of headers, from the repository NVIDIA/cudnn-frontend"},
    {"MathDx", "mathdx cublasdx cufftdx cusolverdx curanddx",
     "it is a library of headers, which NVIDIA ships as the wheel nvidia-mathdx"},
    {"the helpers of NVIDIA's samples",
     "helper_cuda helper_functions helper_math helper_string helper_timer helper_image helper_gl",
     "they left the toolkit in 11.6, and lie in Common/ of the repository NVIDIA/cuda-samples"},
    {"the Video Codec SDK", "nvcuvid.h cuviddec nvencodeapi",
     "NVIDIA ships its headers as their own download; FFmpeg takes them from nv-codec-headers"},
    {"OptiX", "optix.h optix_",
     "its headers are in the repository NVIDIA/optix-dev, and its library comes with the driver"},
});
// clang-format on

}  // namespace

const Outsider* find_outsider(std::string_view name) {
  // As in <NvInfer.h>, -lnvinfer, libnvinfer.so.10 and nvidia-cudnn-frontend.
  auto plain = replace_all(lower_case(name_of(name)), "-", "_");
  for (const std::string_view start : {"<", "_l", "lib", "nvidia_"}) {
    if (plain.starts_with(start)) plain.erase(0, start.size());
  }
  for (const auto& outsider : outsiders) {
    for (const auto& mark : split(outsider.marks, " ")) {
      if (plain.starts_with(mark)) return &outsider;
    }
  }
  return nullptr;
}

}  // namespace minictk::cuda
