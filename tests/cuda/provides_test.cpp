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
      {"cudnn", "cudnn.h"}};
  for (const auto& [stem, names] : files) {
    for (const auto& name : split(names, " ")) CHECK(provider_of(name).value_or(name) == stem);
  }
  CHECK_FALSE(provider_of("stdio.h"));
}

}  // namespace
}  // namespace minictk::cuda
