#include "minictk/detect/loads.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

Binary binary(const std::string& path, const char* needed, const char* named = "") {
  return {Path("/env/" + path), {"x86_64", split(needed, " "), {}, split(named, " ")}};
}

Loads loads_of(const Binaries& binaries, LoadSettings settings = {}) {
  settings.architecture = "x86_64";
  settings.current_folder = Path("/env");
  return weigh_loads(binaries, settings);
}

TEST_CASE("Sonames choose the components, CUDA's major and each product's") {
  const auto loads = loads_of(
      {{binary("app", "libcufft.so.11 libc.so.6", "libcudnn_ops_infer.so.8 libnccl.so.2")}});
  CHECK(loads.major == 12U);
  CHECK(loads.needed == Places{{"cudnn@8", "app"}, {"cufft", "app"}});
  CHECK(loads.suggested == Places{{"nccl", "app"}});
  CHECK(loads_of({{binary("app", "libnccl.so.2")}}).needed.contains("nccl"));
}

TEST_CASE("A soname that several majors have leaves the choice to the driver") {
  const Binaries app{{binary("app", "libcusolver.so.11")}};
  CHECK(loads_of(app).major == 12U);
  CHECK(loads_of(app, {.architecture = "", .preferred_major = 11}).major == 11U);
  CHECK(loads_of(app, {.architecture = "", .preferred_major = 13}).major == 12U);
  CHECK_FALSE(loads_of({{binary("app", "libcurand.so.10")}}).major);
  const Binaries either{{binary("app", "", "libnvrtc.so.12 libnvrtc.so.13 libnvrtc.so")}};
  CHECK(loads_of(either).sonames == Places{{"libnvrtc.so.13", "app"}});
  CHECK(
      loads_of(either, {.architecture = "", .named_major = 12}).sonames.contains("libnvrtc.so.12"));
}

TEST_CASE("Two majors are refused with a file for each, unless the files have one themselves") {
  Binaries both{{binary("a.so", "libcublas.so.12"), binary("b.so", "libcudart.so.13")}};
  CHECK(
      contains(error_of([&] { loads_of(both); }),
               "a.so needs libcublas.so.12 of CUDA 12, and b.so needs libcudart.so.13 of CUDA 13"));
  CHECK(loads_of(both, {.architecture = "", .named_major = 12}).of_other_majors ==
        Places{{"libcudart.so.13", "b.so"}});
  both.files.push_back(binary("nvidia/cu13/lib/libcudart.so.13", ""));
  CHECK(loads_of(both).needed == Places{{"cublas", "a.so"}});
  CHECK(loads_of(both).folders == Strings{"/env/nvidia/cu13/lib"});
  const Binaries cudnn{{binary("a.so", "libcudnn.so.8"), binary("b.so", "libcudnn.so.9")}};
  CHECK(contains(error_of([&] { loads_of(cudnn); }), "a.so needs cudnn@8, and b.so needs cudnn@9"));
  CHECK(loads_of(cudnn, {.architecture = "", .versioned = {"cudnn"}}).needed.empty());
}

TEST_CASE("Of a package's builds for several CUDAs, the one that the rest uses is enough") {
  Binaries builds{
      {binary("bnb_cuda118.so", "libcublas.so.11"), binary("bnb_cuda128.so", "libcublas.so.12")}};
  CHECK(error_of([&] { loads_of(builds); }).starts_with("2: "));
  builds.files.push_back(binary("other.so", "libcudart.so.12"));
  CHECK(loads_of(builds).sonames ==
        Places{{"libcublas.so.12", "bnb_cuda128.so"}, {"libcudart.so.12", "other.so"}});
  CHECK(loads_of(builds).of_other_majors.empty());
}

TEST_CASE("A bundled library brings what it loads in turn, and one that nothing loads does not") {
  const auto loads =
      loads_of({{binary("app", "libnvrtc.so.12"),
                 binary("lib/libnvrtc.so.12", "", "libnvrtc-builtins.so.12.4 libcufft.so.11"),
                 binary("lib/libcusparse.so.12", "libnvJitLink.so.12")}});
  CHECK(loads.needed == Places{{"nvrtc", "lib/libnvrtc.so.12"}});
  CHECK(loads.line == cuda::Version::of({12, 4}));
  CHECK(loads.present == Strings{"cusparse"});
}

TEST_CASE("A wheel of another major serves only beside torch, which it would be wrong to shadow") {
  Binaries env{{binary("app.so", "libcublas.so.12 libcudnn.so.9"),
                binary("nvidia/cudnn/lib/libcudnn.so.9", "")},
               {"nvidia_cudnn_cu13"}};
  CHECK(loads_of(env).needed.contains("cudnn@9"));
  CHECK(loads_of(env).folders.empty());
  env.has_framework = true;
  CHECK_FALSE(loads_of(env).needed.contains("cudnn@9"));
  CHECK(loads_of(env).folders == Strings{"/env/nvidia/cudnn/lib"});
}

TEST_CASE("An old wheel of nvJitLink, or a library that NVIDIA dropped, bounds the release") {
  const auto loads = loads_of({{binary("app.so", "libcusparse.so.12"),
                                binary("nvidia/nvjitlink/lib/libnvJitLink.so.12", "")},
                               {"nvidia_nvjitlink_cu12-12.1.105"}});
  CHECK(loads.major == 12U);
  CHECK(loads.newest_line == cuda::Version::of({12, 1}));
  const auto traced = loads_of({{binary("app", "libnvToolsExt.so.1")}});
  CHECK(loads_of({{binary("app", "libcudart.so.13", "libnvToolsExt.so.1")}}).major == 13U);
  CHECK(traced.major == 12U);
  CHECK(traced.newest_line == cuda::Version::of({12, 8}));
}

TEST_CASE("A package that computes the names of its libraries gets them, for its own major") {
  Binaries env{{binary("cupy/cuda/jitify.so", "libnvrtc.so.12"),
                binary("cupy_backends/libs/cublas.so", ""),
                binary("cupy_backends/libs/nccl.so", "libnccl.so.2"),
                binary("nvidia/cu13/lib/libcublas.so.13", "")}};
  const auto loads = loads_of(env);
  CHECK(loads.major == 12U);
  CHECK(loads.needed.at("cublas") == "cupy_backends/libs/cublas.so");
  CHECK(loads.needed.contains("cusolver"));
  CHECK(loads.suggested == Places{{"nccl", "cupy_backends/libs/nccl.so"}});
  CHECK(loads.needs_headers == "CuPy");
  CHECK_FALSE(loads_of(env, {.architecture = "", .left_out = {"cufft"}}).needed.contains("cufft"));

  const auto* provider = "libonnxruntime_providers_cuda.so";
  CHECK(loads_of({{binary(provider, "libcudnn.so.8")}}).needed ==
        Places{{"cudnn@8", provider}, {"cufft", provider}});
}

TEST_CASE("Files for another machine count only if there are no others") {
  Binaries files{{binary("arm.so", "libcublas.so.13")}};
  files.files.front().elf.architecture = "aarch64";
  CHECK(contains(error_of([&] { loads_of(files); }), "--platform linux-aarch64"));
  files.files.push_back(binary("own.so", "libcuda.so.1"));
  CHECK(loads_of(files).needed.empty());
  CHECK(loads_of(files).uses_driver);
}

TEST_CASE("What a scan has found is read back the same, and damage is a miss") {
  Binaries found{{binary("a\n\t\xff", "b", "libcufft.so")},
                 {"nvidia_nccl_cu12"},
                 true,
                 {"why"},
                 {{"/env", 7}}};
  found.files.front().is_named = true;
  found.files.front().elf.search_path = {"$ORIGIN"};
  CHECK(Binaries::parse(found.to_text()) == found);
  CHECK_FALSE(Binaries::parse(found.to_text() + "x"));
  CHECK_FALSE(Binaries::parse(""));
}

}  // namespace
}  // namespace minictk::detect
