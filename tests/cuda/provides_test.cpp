#include "minictk/cuda/provides.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("A file names its component") {
  const std::vector<std::pair<const char*, const char*>> files = {
      {"cublas", "cublas_v2.h -lcublasLt libcublas.so.12 cublas64_12.dll CUDA::cublas cublas.lib"},
      {"nvrtc", "-lnvrtc nvrtc.h libnvrtc-builtins.so"},
      {"cuobjdump", "cuobjdump cuobjdump.exe"},
      {"cudart", "cuda_fp16.h -lcuda libcudart_static.a <cuda.h>"},
      {"profiler_api", "cuda_profiler_api.h"},
      {"cccl", "nv/target thrust/sort.h /x/include/cub/cub.cuh"},
      {"crt", "crt/host_config.h"},
      {"cusparselt", "cusparseLt.h"},
      {"cufft", "CUDA_cufft_LIBRARY CUDA_CUFFT_LIBRARIES libcufft_static_nocallback.a"},
      {"nvtx", "CUDA::nvtx3 nvtx3/nvToolsExt.h"},
      {"nvml", "-lnvidia-ml CUDA::nvml"},
      {"cudnn", "cudnn.h"}};
  for (const auto& [stem, names] : files) {
    for (const auto& name : split(names, " ")) CHECK(provider_of(name).value_or(name) == stem);
  }
  for (const auto& name : split("stdio.h math_utils.h cuda_utils.h cublas_helper.h cuda/kernels.h "
                                "cuda/atomic.h libcuda.so.1 cudnn_frontend.h",
                                " "))
    CHECK(provider_of(name).value_or(name) == name);
}

TEST_CASE("A library's name may tell its CUDA") {
  CHECK(cuda_major_of("libcudart.so.11.0") == 11U);
  CHECK(cuda_major_of("cudart64_110.dll") == 11U);
  CHECK(cuda_major_of("libcufft.so.11") == 12U);
  CHECK_FALSE(cuda_major_of("libcurand.so.10"));
}

TEST_CASE("A soname chooses its product's release") {
  CHECK(provider_with_release("libcudnn_ops_infer.so.8") == "cudnn@8");
  CHECK(provider_with_release("cudnn64_9.dll") == "cudnn@9");
  CHECK(provider_with_release("libnccl.so.2") == "nccl");
  CHECK(provider_of("nvJitLink_120_0.dll") == "nvjitlink");
  CHECK(cuda_major_of("nvJitLink_120_0.dll") == 12U);
  CHECK(provider_of("CUDA::nvtx3_interop") == "nvtx");
  CHECK(contains(no_provider("NvInfer.h").what(), "TensorRT"));
}

}  // namespace
}  // namespace minictk::cuda
