#include "minictk/cuda/names.hpp"

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("Every spelling of a component has one stem") {
  const std::vector<std::pair<const char*, const char*>> spellings = {
      {"cublas",
       "libcublas cublas_dev libcublas-dev libcublas-dev-12-9 nvidia-cublas-cu12 cublas_12.9"},
      {"nvcc",
       "cuda_nvcc cuda-nvcc cuda-nvcc-12-9 nvidia-cuda-nvcc-cu12 cuda-nvcc-tools "
       "cuda-nvcc_linux-64"},
      {"cudart",
       "cuda-cudart-dev cuda-cudart-static nvidia-cuda-runtime-cu12 cuda-driver-dev-12-9"},
      {"cccl", "cuda_cccl thrust cuda-cccl"},
      {"nvml", "cuda_nvml_dev nvml-dev"},
      {"profiler_api", "cuda_profiler_api profiler-api"},
      {"sanitizer_api", "sanitizer cuda_sanitizer_api cuda-sanitizer-12-9"},
      {"cufile", "libcufile gds-tools"}};
  for (const auto& [stem, names] : spellings) {
    for (const auto& name : split(names, " ")) CHECK(stem_of(name) == stem);
  }
}

TEST_CASE("A list may be written in any of the usual ways") {
  for (const auto* text : {"nvcc,cublas", " NVCC ,, cublas\r\nnvcc ", R"(["nvcc", "cublas", ""])"})
    CHECK(parse_list(text) == Strings{"nvcc", "cublas"});
  CHECK(error_of([] { parse_list("[nvcc"); }).starts_with("2"));
  CHECK(error_of([] { parse_list("[1]"); }).starts_with("2"));
}

TEST_CASE("A product may carry its version") {
  const auto text = [](const char* name) {
    const auto wanted = WantedProduct::parse(name);
    return wanted ? wanted->text() : "none";
  };
  CHECK(text("nvidia-cudnn-cu12") == "cudnn");
  CHECK(text("libcudnn9-dev-cuda-12") == "cudnn@9");
  CHECK(text("libcusparse_lt@0.8") == "cusparselt@0.8");
  CHECK(text("cudnn-9.10") == "cudnn@9.10");
  CHECK(text("cusparse") == "none");
}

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
