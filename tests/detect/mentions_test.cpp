#include "minictk/detect/mentions.hpp"

#include <set>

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

Strings removed_in(const std::string& text) {
  Strings names;
  for (const auto& one : mentions_in_source(text)) {
    if (!one.removed_name.empty()) names.push_back((one.is_off ? "own " : "") + one.removed_name);
  }
  return names;
}

TEST_CASE("A removed name counts unless a version check guards it") {
  CHECK(removed_in("#ifdef GPU\ncudaThreadSynchronize(); // cudaThreadExit\n#endif") ==
        Strings{"cudaThreadSynchronize"});
  CHECK(removed_in("cudaDeviceProp p; f(p.clockRate, clockRate);") == Strings{".clockRate"});
  CHECK(removed_in("#if CUDART_VERSION >= 13000\n#else\ncudaThreadExit();\n#endif").empty());
  CHECK(removed_in("cpu.clockRate; my_cudaThreadExit();").empty());
  CHECK(removed_in("#define cudaThreadExit cudaDeviceReset") == Strings{"own cudaThreadExit"});
}

std::string with_switch(Language language, const std::string& text, const std::string& value) {
  std::string states;
  for (const auto& one : mentions_in_build_file(text, language, {{"DNN", value}}).components) {
    if (!one.is_off) states += one.stem + (one.is_conditional ? "?" : "");
  }
  return states;
}

TEST_CASE("The command's switches settle a build file's conditions") {
  const std::string cmake =
      "if(DNN OR\n  (DNN AND X))\nlink_libraries(cudnn)\nelse()\nlink_libraries(cufft)\nendif()";
  const std::string make = "ifeq ($(DNN), 1)\nL = -lcudnn\nelse\nL = -lcufft\nendif";
  for (const auto& [language, text] :
       {std::pair(Language::cmake, cmake), std::pair(Language::make, make)}) {
    CHECK(with_switch(language, text, "1") == "cudnn");
    CHECK(with_switch(language, text, "0") == "cufft");
  }
}

TEST_CASE("Every kind of comment is skipped") {
  CHECK(found_in("CMakeLists.txt", "#[==[\n]] CUDA::cufft\n]==] link_libraries(CUDA::npp)") ==
        "npp:3");
  CHECK(found_in("Makefile", "# a \\\n -lcufft\nL = -lcublas") == "cublas:3");
  CHECK(found_in("xmake.lua", "--[=[\nadd_links('cufft')\n]=]").empty());
}

TEST_CASE("An architecture that nothing passes to nvcc is no demand") {
  const auto count = [](Language language, const std::string& text) {
    return mentions_in_build_file(text, language).toolchain.size();
  };
  CHECK(count(Language::make, "OLD = -arch=sm_30\nNEW = -arch=sm_80\na:\n\tnvcc $(NEW)") == 1);
  CHECK(count(Language::cmake,
              "function(f)\nadd_compile_options(-arch=sm_30)\nendfunction()\noffer(sm_35)") == 0);
  CHECK(count(Language::cmake, "check_cuda_arch(KEPLER sm_30)\nset(CUDA_ARCH sm_80)") == 1);
  CHECK(count(Language::cmake, "flag(ARCH\n\"It is passed on as -arch=sm_70\")") == 0);
  CHECK(count(Language::cmake, "flag(ARCH \"GPU, e.g. sm_70\" \"-x cu -arch=sm_80\")") == 1);
}

TEST_CASE("The CPU's native is no question to the GPU") {
  const auto asks = [](const std::string& text) {
    return std::ranges::count(mentions_in_build_file(text, Language::cmake).toolchain,
                              ToolchainMention::Kind::native_for_cmake,
                              &ToolchainMention::kind) > 0;
  };
  CHECK(asks("set(CMAKE_CUDA_ARCHITECTURES\n  \"native\")"));
  CHECK(asks("set(MY_GPU_ARCHS native CACHE STRING \"\")"));
  CHECK(asks("set(CMAKE_CUDA_FLAGS \"-O3 -arch=native\")"));
  CHECK_FALSE(asks("set(FLAGS ${FLAGS} -march=native)"));
  CHECK_FALSE(asks("set(CMAKE_CUDA_FLAGS \"-Xcompiler -march=native\")"));
  CHECK_FALSE(asks("set(TARGET_ARCH native)"));
}

TEST_CASE("A Makefile's architectures are those of a plain make") {
  const auto named = [](const std::string& text) {
    std::set<std::string> found;
    for (const auto& one : mentions_in_build_file(text, Language::make).toolchain)
      found.insert(one.text);
    return join({found.begin(), found.end()}, " ");
  };
  CHECK(named("all:\n\tnvcc -arch=sm_80\nold:\n\tnvcc -arch=sm_35") == "sm_80");
  CHECK(named("all: app\napp: a.cu\n\tnvcc -arch=sm_61") == "sm_61");
  CHECK(named("OLD = -arch=sm_30\n-include deps.d\na:\n\tnvcc -I include a.cu").empty());
  CHECK(named("ARCH = sm_35\nARCH = sm_80\na:\n\tnvcc -arch=$(ARCH)") == "sm_80");
  CHECK(named("SM = 61\na:\n\tnvcc -arch=sm_$(SM)") == "sm_61");
}

TEST_CASE("A removed name counts unless a version check is around it") {
  const auto counts = [](const std::string& text) {
    return std::ranges::any_of(mentions_in_source("#include <cufft.h>\n" + text),
                               [](const Mention& one) { return !one.removed_name.empty(); });
  };
  CHECK(counts("case CUFFT_PARSE_ERROR:"));
  CHECK(counts("texture<float, 1, cudaReadModeElementType> t;"));
  CHECK_FALSE(counts("my::texture<float> t; case CUFFT_SUCCESS:"));
  CHECK_FALSE(
      counts("#if defined(A) && \\\n CUDART_VERSION < 13000\ncudaThreadSynchronize();\n#endif"));
}

TEST_CASE("CMake is certain to read a file however its path is spelt") {
  const auto read = [](const std::string& text) {
    return join(mentions_in_build_file(text, Language::cmake, {{"UNIX", "1"}}).always_read, " ");
  };
  CHECK(read("add_subdirectory(\n${CMAKE_CURRENT_SOURCE_DIR}/sub)") == "sub/CMakeLists.txt");
  CHECK(read("if(UNIX)\ninclude(${PROJECT_SOURCE_DIR}/a.cmake)\nendif()") == "/a.cmake");
  CHECK(read("include(Fix)") == "/cmake/Fix.cmake");
  CHECK(read("if(A)\nreturn()\nendif()\nadd_subdirectory(sub)").empty());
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

TEST_CASE("Other ways to name a library") {
  CHECK(found_in("CMakeLists.txt",
                 "find_package(CUDAToolkit COMPONENTS "
                 "cufft)\ncuda_add_cublas_to_target(a)\npkg_check_modules(R npp-13.0)") ==
        "cufft:1 cublas:2 npp:3");
  CHECK(found_in("Makefile", "L = $(shell pkg-config --libs cufft)") == "cufft:1");
  CHECK(found_in("meson.build", "dependency('cublas-13.0')") == "cublas:1");
  CHECK(found_in("xmake.lua", "-- add_links(\"npp\")\nadd_links(\"cufft\")") == "cufft:2");
  CHECK(
      found_in("BUILD", "deps = [\"@local_config_cuda//cuda:cufft\",\n \"@cuda_npp//:headers\"]") ==
      "cufft:1 npp:2");
  CHECK(found_in("SConstruct", "env.Append(LIBS=['cusparse'])") == "cusparse:1");
  CHECK(found_in("configure.ac", "dnl -lnpp\nAC_CHECK_LIB([cufft], [cufftPlan1d])") == "cufft:2?");
  CHECK(found_in("a.go", "// #cgo LDFLAGS: -lcufft\n// #include <npp.h>\nimport \"C\"") ==
        "cufft:1 npp:2");
  CHECK(found_in(
            "a.c",
            "// \"libnpp.so\"\nh = dlopen(\"libcudnn.so.8\", 0); puts(\"libcufft.so is gone\");") ==
        "cudnn@8:2");
}

TEST_CASE("The CUDA switch is no condition") {
  CHECK(found_in("CMakeLists.txt",
                 "if(USE_CUDA)\nlink_libraries(cudnn)\nelse()\nlink_libraries(nccl)\nendif()") ==
        "cudnn:2 nccl:4?");
  CHECK(found_in("Makefile",
                 "ifeq ($(GPU),1)\nL = -lcudnn\nifdef CUDA_NCCL\nL += -lnccl\nendif\nendif") ==
        "cudnn:2 nccl:4?");
}

TEST_CASE("Cargo's and Python's lists of packages") {
  CHECK(
      found_in("Cargo.toml",
               "[dependencies]\ncudarc = { default-features = false, features = [\n\"cufft\"] }") ==
      "cudart:2 cufft:3");
  CHECK(found_in("Cargo.toml", "[dependencies.cudarc]\nversion = \"0.19\"") ==
        "cudart:1 nvrtc:1 cublas:1 curand:1");
  CHECK(found_in("Cargo.toml",
                 "[dependencies]\nml = { package = 'candle-core', features = ['nccl'] }\n"
                 "[features]\ndefault = ['ml/cudnn']") == "nccl:2 cudnn:4");
  CHECK(found_in("setup.py", "setup(\n  install_requires=[\n    'torch',\n  ],\n  name='cupy')") ==
        "torch:3");
  CHECK(found_in("setup.py", "setup(name='cupy', install_requires=['torch'], author='cupy')") ==
        "torch:1");
  for (const auto* text : {"REQUIREMENTS = [\n'torch']", "x = {'install_requires': (\n'torch',\n)}",
                           "install_requires=[\n\"jax[cuda12]\",'torch']"})
    CHECK(found_in("setup.py", text) == "torch:2");
  for (const auto* text :
       {"setup(install_requires=['a'],\n  keywords=['torch'])",
        "install_requires=a, extras_require={'b': ['torch']}", "test_requirements = ['torch']"})
    CHECK(found_in("setup.py", text).empty());
  CHECK(found_in("requirements.txt", "# torch\nNumba_CUDA[cu12]>=0.2") ==
        "nvvm:2 nvrtc:2 nvjitlink:2");
  CHECK(found_in("pyproject.toml",
                 "[project]\nkeywords = [\"cupy\"]\ndependencies = [\n  'torch>=2',\n]") ==
        "torch:4");
}

TEST_CASE("pyproject.toml may list its requirements in any form that TOML has") {
  for (const auto* text : {
           "[project]\ndescription = 'in [0, 1)'\n\ndependencies = ['torch']",
           "[project]\nreadme = \"\"\"\n[a]\"\"\"\ndependencies = ['torch']",
           "\n\n\nproject.dependencies = ['torch(>=2)']",
           "[ project ]\r\n\r\n\r\noptional-dependencies.cuda = ['Flash.Attn']",
           "[project]\noptional-dependencies = { cuda = [\n'numpy',\n'torch'] }",
           "[dependency-groups]\ndev = [\n{ include-group = 'a' },\n'torch']",
           "[tool.uv]\n\n\ndev-dependencies = ['torch']",
           "[tool.poetry.group.a.dependencies]\n\n\ntorch = { version = '2' }",
       })
    CHECK(found_in("pyproject.toml", text) == "torch:4");
}

TEST_CASE("So may Cargo.toml") {
  for (const auto* text : {
           "package.description = '['\ndependencies.cufft-sys = '1'",
           "[target.'cfg(unix)'.build-dependencies]\ncufft-sys.workspace = true",
           "[workspace.dependencies]\nfft = {\n  package = 'cufft-sys',\n}",
       })
    CHECK(found_in("Cargo.toml", text) == "cufft:2");
}

TEST_CASE("TOML that is malformed, too deep or of another shape mentions nothing") {
  for (const auto language : {Language::cargo, Language::pyproject}) {
    CHECK(mentions_in_build_file("[project", language).is_malformed);
    CHECK(mentions_in_build_file(join(Strings(100'000, "a"), ".") + " = 1", language).is_malformed);
    const auto odd = mentions_in_build_file("project = 1\nfeatures = []\ntarget.a = 2", language);
    CHECK((!odd.is_malformed && odd.components.empty()));
  }
}

}  // namespace
}  // namespace minictk::detect
