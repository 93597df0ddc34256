#include "minictk/detect/mentions.hpp"

#include "minictk/base/text.hpp"
#include "testing.hpp"

namespace minictk::detect {
namespace {

// As "cublas:2", with "?" if it is under a condition.
std::string found_in(const char* name, const std::string& text) {
  const auto language = language_of(name).value_or(Language::c);
  Strings words;
  for (const auto& one : language == Language::c
                             ? mentions_in_source(text)
                             : mentions_in_build_file(text, language).components)
    words.push_back(one.stem + ":" + std::to_string(one.line) + (one.is_conditional ? "?" : ""));
  return join(words, " ");
}

TEST_CASE("A source mentions what it includes, outside comments and strings") {
  CHECK(found_in("a.cu", "/*\n#include <cufft.h>\n*/\n  #  include \"curand.h\" // x\n") ==
        "curand:4");
  CHECK(found_in("a.cu", "// #include <cufft.h>\nauto s = R\"x(\n#include <npp.h>\n)x\";").empty());
  CHECK(found_in("a.cu", "auto s = \"/*\"; char c = '\"';\n#include <npp.h>") == "npp:2");
  CHECK(found_in("a.cu", "#if 0\n#include <npp.h>\n#else\n#include <nccl.h>\n#endif") == "nccl:4?");
  CHECK(found_in("a.h", "#ifndef A\n#define A\n#include <nccl.h>\n#endif") == "nccl:3");
  CHECK(found_in("a.h", "#pragma comment(lib, \"cufft.lib\")\n#include \"math_utils.h\"") ==
        "cufft:1");
  CHECK(found_in("a.h", "#include <ATen/cuda/CUDAContext.h>") ==
        "torch:1 cublas:1 cusparse:1 cusolver:1");
  CHECK(found_in("a.h", "#include <c10/cuda/CUDAStream.h>") == "torch:1");
}

TEST_CASE("CMake") {
  const auto* name = "CMakeLists.txt";
  CHECK(found_in(name, "target_link_libraries(a\n  CUDA::cufft # CUDA::npp\n  curand)") ==
        "cufft:2 curand:3");
  CHECK(found_in(name, "#[[\nCUDA::npp\n]]\nset(X ${CUDA_cublas_LIBRARY})") == "cublas:4");
  CHECK(found_in(name, "message(STATUS\n \"needs CUDA::npp\")\nadd_subdirectory(cufft)").empty());
  CHECK(
      found_in(name, "IF(A)\nfind_package(NCCL REQUIRED)\nENDIF()\nfind_package(cudss REQUIRED)") ==
      "nccl:2? cudss:4");
  CHECK(found_in(name, "CUDA_ADD_CUFFT_TO_TARGET(a)\nfind_program(X cuobjdump)") ==
        "cufft:1 cuobjdump:2");
}

TEST_CASE("Make") {
  CHECK(found_in("Makefile", "L = -lcufft # -lnpp\nifdef A\nL += -lcudnn\nendif\nL += -lnccl") ==
        "cufft:1 cudnn:3? nccl:5");
  CHECK(found_in("a.mk", "nvprof:\n\t@echo add -lcufft; $(CUDA)/bin/cuobjdump a\n$(info -lnpp)") ==
        "cuobjdump:2");
}

TEST_CASE("Meson, Python, Rust and Zig") {
  CHECK(found_in("meson.build", "d = dependency('cuda',\n  modules: ['cufft'])\n# 'npp'") ==
        "cudart:1 cufft:2");
  CHECK(found_in("meson.build", "cc.find_library('cudnn', required: false)") == "cudnn:1?");
  CHECK(found_in("setup.py",
                 "\"\"\"Needs\n-lnpp\"\"\"\nsetup(\n  keywords=['nccl'],\n  ext=CUDAExtension(\n   "
                 " libraries=['curand']))") == "torch:5 curand:6");
  CHECK(found_in("setup.py", "if fast:\n    flags += ['-lcudnn']\nflags += ['-O2 -lnccl']") ==
        "cudnn:2? nccl:3");
  CHECK(found_in("build.rs",
                 "println!(\"cargo:rustc-link-lib=static=cufft_static\");\n#[cfg(x)]\nlink("
                 "\"nccl\");\n// \"npp\"") == "cufft:1 nccl:3?");
  CHECK(found_in("build.zig", "exe.linkSystemLibrary(\"nvrtc\");\nconst s = \"uses cufft\";") ==
        "nvrtc:1");
}

}  // namespace
}  // namespace minictk::detect
