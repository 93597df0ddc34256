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

TEST_CASE("A log gives what it misses, and not what it merely names") {
  const auto* log =
      "nvcc a.cu -lcudart -lnvrtc\n"
      "a.cu:1:10: \x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[Kcufft.h: No such file or directory\n"
      "/usr/bin/ld: cannot find -lcusparse: No such file or directory\n"
      "make: cuobjdump: No such file or directory\n"
      "  Target \"a\" links to:\n\n    CUDA::curand\n\n"
      "CUDA_cublas_LIBRARY (ADVANCED)\n"
      "LINK : fatal error LNK1181: cannot open input file 'nvjpeg.lib'\r\n"
      "nvcc fatal : Cannot find compiler 'cl.exe' in PATH\n";
  CHECK(join(missing_in_log(log), " ") ==
        "cufft.h -lcusparse cuobjdump CUDA::curand CUDA_cublas_LIBRARY nvjpeg.lib");
}

}  // namespace
}  // namespace minictk::cuda
