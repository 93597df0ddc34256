#include "minictk/cuda/names.hpp"

#include <algorithm>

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
      {"libraries", "cuda-runtime cuda-runtime-12-9 cuda-libraries-dev"},
      {"toolkit", "cuda cuda-12-9 cudatoolkit cuda-toolkit-12-9 nvidia-cuda-toolkit"},
      {"cufile", "libcufile gds-tools"}};
  for (const auto& [stem, names] : spellings) {
    for (const auto& name : split(names, " ")) CHECK(stem_of(name) == stem);
  }
}

TEST_CASE("Only CUDA's own numbers in a name choose its release") {
  for (const auto* name : {"cudnn@9.10", "nccl@2.18", "cudnn@9.13.1", "cudnn-9.10", "cudnn==9.12"})
    CHECK(PackageName::parse(name).cuda.size() == 0);
  for (const auto* name : {"nvcc-12-9", "cublas_12.9", "cublas_dev_12.9", "cudnn9-cuda-12-9"})
    CHECK(PackageName::parse(name).cuda.label() == "12.9");
  for (const auto* name : {"cudnn-cu12", "cudnn9-cuda-12", "cublas-12-dev", "nccl@2.18-cuda12"})
    CHECK(PackageName::parse(name).cuda.label() == "12");
}

TEST_CASE("A bound is read as pip means it") {
  const auto allows = [](const char* name, const std::vector<unsigned>& version) {
    return std::ranges::all_of(PackageName::parse(name).bounds, [&](const auto& bound) {
      return bound.allows(Version::of(version));
    });
  };
  CHECK(allows("cublas~=12.1.0", {12, 1, 3}));
  CHECK_FALSE(allows("cublas~=12.1.0", {12, 9, 1}));
  CHECK(allows("cublas~=12.1", {12, 9, 1}));
  CHECK_FALSE(allows("cublas~=12.1", {13, 0, 0}));
  CHECK(PackageName::parse("cudnn==v8").exact() == Version::of({8}));
  CHECK(PackageName::parse("cudnn==abc").has_unreadable_version);
  CHECK_FALSE(PackageName::parse("cudnn=*").has_unreadable_version);
}

TEST_CASE("A list may be written in any of the usual ways") {
  for (const auto* text : {"nvcc,cublas", " NVCC ,, cublas\r\nnvcc ", R"(["nvcc", "cublas", ""])"})
    CHECK(parse_list(text) == Strings{"nvcc", "cublas"});
  CHECK(error_of([] { parse_list("[nvcc"); }).starts_with("2"));
  CHECK(error_of([] { parse_list("[1]"); }).starts_with("2"));
}

TEST_CASE("A semicolon after a version hides no name") {
  CHECK(parse_list("cublas=12;curand;") == Strings{"cublas=12", "curand"});
  CHECK(parse_list("cublas=12; sys_platform == 'linux'") == Strings{"cublas=12"});
}

TEST_CASE("Half of a name with a version is refused") {
  for (const auto* text : {"cudnn==", "nvcc cudnn >=", "cudnn== nvcc", "cuda[nvcc]=="})
    CHECK(contains(error_of([&] { parse_list(text); }), "lacks its version"));
  for (const auto* text : {"12.9", "==9.1 nvcc", "cudnn=9 9.1", "cuda[nvcc,9.1]"})
    CHECK(contains(error_of([&] { parse_list(text); }), "belongs to no name"));
}

TEST_CASE("A list takes an address only as a channel with no secret") {
  const auto names = parse_list("https://host/nvidia::cuda-nvcc,cublas # https://me:x@host");
  REQUIRE(names.size() == 2);
  CHECK(stem_of(names.front()) == "nvcc");
  for (const auto* text : {"https://host/x", "nvcc,https://me:a,b@host", "https://me:a@host::nvcc",
                           "https://host/x?key=a::nvcc"})
    CHECK(contains(error_of([&] { parse_list(text); }), "where a name is expected"));
}

}  // namespace
}  // namespace minictk::cuda
