#include "minictk/detect/weigh.hpp"

#include "minictk/base/path.hpp"
#include "testing.hpp"

namespace minictk::detect {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

// What is needed, and then what is suggested.
std::string verdict_on(const Files& files) {
  std::vector<ScannedFile> scanned;
  for (const auto& [path, text] : files) {
    const auto language = language_of(name_of(path)).value_or(Language::c);
    scanned.push_back({path, language,
                       language == Language::c ? FileMentions{mentions_in_source(text)}
                                               : mentions_in_build_file(text, language)});
  }
  const auto found = weigh(scanned);
  Strings words;
  if (found.uses_torch) words.emplace_back("torch");
  for (const auto& [stem, place] : found.needed) words.push_back(stem);
  for (const auto& [stem, place] : found.suggested) words.push_back(stem + "?");
  return join(words, " ");
}

std::string verdict_under(const std::string& option, const std::string& condition) {
  return verdict_on({{"CMakeLists.txt", option + "\nif(" + condition +
                                            ")\nlink_libraries(CUDA::cufft CUDA::nvtx3)\nendif()"},
                     {"fft.cpp", "#include <cufft.h>"}});
}

TEST_CASE("A large library of an option that is off is only suggested") {
  CHECK(verdict_under("option(FFT \"Use (it)\"\n OFF)", "FFT") == "nvtx cufft?");
  CHECK(verdict_under("option(FFT \"\")", "X AND FFT") == "nvtx cufft?");
  CHECK(verdict_under("option(FFT \"\" ON)", "FFT") == "cufft nvtx");
  CHECK(verdict_under("option(FFT \"\" ${X})", "FFT") == "cufft nvtx");
  CHECK(verdict_under("option(FFT \"\" OFF)", "FFT OR X") == "cufft nvtx");
  CHECK(verdict_under("option(FFT \"\" OFF)", "NOT FFT") == "cufft nvtx");
  CHECK(verdict_under("option(FFT \"\" OFF)\nset(FFT ON)", "FFT") == "cufft nvtx");
  CHECK(verdict_on(
            {{"CMakeLists.txt", "option(DEMO \"\" OFF)\nif(DEMO)\nadd_subdirectory(demo)\nendif()"},
             {"demo/a.cpp", "#include <npp.h>"}}) == "npp?");
}

TEST_CASE("A variable is off if only options that are off switch it on") {
  const std::string derived = "option(A \"\" OFF)\nif(A AND B)\nset(FFT ON)\nendif()\n";
  CHECK(verdict_under(derived, "FFT") == "nvtx cufft?");
  CHECK(verdict_under(derived + "if(C)\nset(FFT ON)\nendif()", "FFT") == "cufft nvtx");
  CHECK(verdict_under(derived + "if(C)\nset(A ON)\nendif()", "FFT") == "cufft nvtx");
  CHECK(verdict_under(derived + "set(FFT ${X})", "FFT") == "cufft nvtx");
}

TEST_CASE("The option that brings in CUDA is about to be switched on") {
  CHECK(verdict_under("option(GGML_CUDA \"\" OFF)", "GGML_CUDA") == "cufft nvtx");
  CHECK(verdict_under("option(FAST \"\" OFF)\nif(FAST)\nenable_language(CUDA)\nendif()", "FAST") ==
        "cufft nvtx");
  CHECK(verdict_on({{"Cargo.toml",
                     "[features]\ncuda = [\"fft\"]\nfft = [\"cudarc/cufft\"]\ndnn = "
                     "[\"cudarc?/cudnn\"]"}}) == "cufft cudnn?");
}

TEST_CASE("An optional crate counts as the features do that turn it on") {
  const auto manifest = [](const std::string& features) {
    return "[dependencies]\ncudarc = { optional = true, features = [\"cudnn\"] }\n[features]\n" +
           features;
  };
  const auto* all = "cublas cudart cudnn curand nvrtc";
  for (const auto* on : {"", "gpu = ['dep:cudarc']", "default = ['x']\nx = ['cudarc/f16']"})
    CHECK(verdict_on({{"Cargo.toml", manifest(on)}}) == all);
  const auto off = manifest("x = ['dep:cudarc']\ndefault = ['cudarc?/f16']");
  for (const auto* other_use : {"\ncuda = []", "\n[build-dependencies]\ncust = '1'"})
    CHECK(verdict_on({{"Cargo.toml", off + other_use}}) == "cudart nvrtc cublas? cudnn? curand?");
  // With no other use of CUDA, x is what the user has come for. y is not.
  CHECK(verdict_on({{"Cargo.toml", off + "\ny = ['x', 'cudarc/cufft']"}}) ==
        "cublas cudart curand nvrtc cudnn? cufft?");
}

TEST_CASE("Torch counts only for a project that needs it") {
  const std::string include = "#include <ATen/cuda/CUDAContext.h>";
  CHECK(verdict_on({{"a.cpp", include}}) == "torch cublas cusolver cusparse");
  CHECK(verdict_on({{"CMakeLists.txt", "if(NOT NN STREQUAL OFF)\nfind_package(Torch)\nendif()"},
                    {"a.cpp", include}}) == "torch?");
  CHECK(verdict_on({{"Makefile", "L = -lnvrtc"},
                    {"python/setup.py", "CUDAExtension()"},
                    {"python/a.cpp", include}}) == "nvrtc torch?");
  CHECK(verdict_on({{"Makefile", ""}, {"python/setup.py", "CUDAExtension()"}}) == "torch");
  CHECK(verdict_on({{"setup.py", "if gpu:\n  CUDAExtension()"},
                    {"bindings/a.cpp", "#include <torch/torch.h>"}}) == "torch");
  CHECK(verdict_on({{"requirements.txt", "torch"}, {"a.cu", ""}}) == "torch?");
  CHECK(verdict_on({{"requirements.txt", "torch"}}) == "torch");
  CHECK(verdict_on({{"setup.py", "install_requires=['torch']"}}) == "torch");
  CHECK(verdict_on({{"setup.py", ""}, {"tool/setup.py", "install_requires=['torch']"}}).empty());
  CHECK(verdict_on({{"pyproject.toml",
                     "[project]\ndependencies = ['torch; os_name == \"posix\"']"}}) == "torch");
  CHECK(verdict_on({{"pyproject.toml", "[project.optional-dependencies]\nnn = [\"torch\"]"}}) ==
        "torch?");
}

TEST_CASE("The Python packages of a subfolder's scripts are neither taken nor suggested") {
  CHECK(verdict_on({{"Makefile", ""}, {"python/requirements.txt", "numba-cuda"}}).empty());
}

TEST_CASE("A vendored example is left out, and the project's own is not") {
  CHECK(verdict_on({{"third_party/x/examples/a.cpp", "#include <npp.h>"},
                    {"examples/a.cpp", "#include <cufft.h>"},
                    {"third_party/x/a.cpp", "#include <curand.h>"}}) == "cufft curand npp?");
}

TEST_CASE("The usual sources are no binding, and a kernel's header needs no link") {
  const std::pair<std::string, std::string> make{"Makefile", "L = -lnvrtc"};
  CHECK(verdict_on({make, {"dev/a.cpp", "#include <npp.h>"}}) == "nvrtc npp?");
  CHECK(verdict_on({make, {"src/dev/a.cpp", "#include <npp.h>"}}) == "npp nvrtc");
  CHECK(verdict_on({make, {"src/setup.py", ""}, {"src/a.cpp", "#include <npp.h>"}}) == "npp nvrtc");
  CHECK(verdict_on(
            {{"CMakeLists.txt", "option(T \"\" OFF)\nif(T)\nlink_libraries(CUDA::curand)\nendif()"},
             {"a.cpp", "#include <curand_kernel.h>"}}) == "curand");
}

TEST_CASE("A package that the usual build requires is taken under a condition too") {
  const auto verdict = [](const std::string& before, const std::string& package) {
    return verdict_on({{"CMakeLists.txt", before + "\nfind_package(" + package + ")\nendif()"}});
  };
  CHECK(verdict("option(DNN \"\" ON)\nif(DNN)", "CUDNN REQUIRED") == "cudnn");
  CHECK(verdict("option(DNN \"\" ON)\nif(DNN)", "CUDNN") == "cudnn?");
  CHECK(verdict("if(DNN)", "CUDNN REQUIRED") == "cudnn?");
  CHECK(verdict("if(NOT TARGET torch)", "Torch REQUIRED").starts_with("torch "));
}

TEST_CASE("Of two sonames of a product, the newer is taken") {
  CHECK(verdict_on({{"a.c", "#include <cudnn.h>\nf(\"libcudnn.so.9\", \"libcudnn.so.8\");"}}) ==
        "cudnn@9");
}

TEST_CASE("A product that the project builds is not taken") {
  const auto beside_a_user = [](const std::string& path, const std::string& text) {
    return verdict_on({{path, text}, {"demo/Makefile", "LIBS = -lnccl"}});
  };
  CHECK(beside_a_user("src/nccl.h.in", "").empty());
  CHECK(beside_a_user("Makefile", "$(OUT)/libnccl.so.2: a.o").empty());
  CHECK(beside_a_user("Makefile", "NAME := libnccl_static.a\n$(OUT)/$(NAME): a.o").empty());
  CHECK(beside_a_user("CMakeLists.txt", "add_library(nccl SHARED a.cc)").empty());
  CHECK(beside_a_user("meson.build", "shared_library('nccl', 'a.cc')").empty());
  CHECK(beside_a_user("Makefile", "app: libnccl.so\nnccl: a.o") == "nccl");
  CHECK(beside_a_user("CMakeLists.txt", "add_library(nccl SHARED IMPORTED)") == "nccl");
  CHECK(verdict_on({{"CMakeLists.txt", "add_library(cudnn wrapper.cc)"},
                    {"wrapper.cc", "#include <cudnn.h>"}}) == "cudnn");
}

}  // namespace
}  // namespace minictk::detect
