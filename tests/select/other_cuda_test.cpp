#include "minictk/select/other_cuda.hpp"

#include "minictk/os/machine.hpp"
#include "minictk/select/fixed_paths.hpp"
#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

std::optional<cuda::InstalledCuda> on_a_cluster(const std::string& path) {
  const auto root = cuda::root_around(path);
  const auto release = [](unsigned major, unsigned minor) {
    return cuda::Version::of({major, minor});
  };
  if (root == "/sw/13") return cuda::InstalledCuda{root, release(13, 0), false, true};
  if (root == "/sw/12.4") return cuda::InstalledCuda{root, release(12, 4), false, true};
  if (root == "/sw/12.9") return cuda::InstalledCuda{root, release(12, 9)};
  if (root == "/env") return cuda::InstalledCuda{root, release(13, 0), true};
  return std::nullopt;
}

toolkit::Toolkit ours() { return {Path("/ours"), answer_to("--cuda 12.9 -c nvrtc")}; }

WithoutOtherCuda cleaned(const os::Variables& own) {
  return without_other_cuda(own, ours(), on_a_cluster);
}

TEST_CASE("A path belongs to the toolkit whose usual part it is") {
  for (const auto* path : {"/r", "/r/", "/r/bin/nvcc", "/r/lib64/stubs", "/r/lib/libcudart.so",
                           "/r/extras/CUPTI/lib64", "/r/lib/cmake/cub"})
    CHECK(cuda::root_around(path) == "/r");
  CHECK(cuda::root_around("/r/compat") == "/r/compat");
}

TEST_CASE("Another CUDA leaves a list, unless its folder holds something else too") {
  const auto list = join({"/sw/13/lib64", "/sw/12.9/lib64", "/sw/12.4/lib64", "/env/lib", "/mine"},
                         os::list_separator);
  const auto result =
      cleaned({{"LIBRARY_PATH", list}, {"PATH", "/sw/12.4/bin"}, {"CPATH", "/env/include"}});
  CHECK(result.left_out == std::map<std::string, Strings>{{"CPATH", {"/env/include"}},
                                                          {"LIBRARY_PATH", {"/sw/13/lib64"}},
                                                          {"PATH", {"/sw/12.4/bin"}}});
  CHECK(result.later_headers == Strings{"/env/include"});
  CHECK(result.shared == Strings{"/env/include", "/sw/12.4/lib64", "/env/lib"});
  CHECK(cleaned({{"CMAKE_PREFIX_PATH", "/env"}}).is_crowded);
}

TEST_CASE("Another CUDA's library is not preloaded") {
  CHECK(
      cleaned(
          {{"LD_PRELOAD",
            "/sw/12.4/lib64/libcublas.so.12 /env/lib/libjemalloc.so:/sw/12.4/lib64/libnccl.so.2"}})
          .rewritten.at("LD_PRELOAD") == "/env/lib/libjemalloc.so:/sw/12.4/lib64/libnccl.so.2");
  CHECK(cleaned({{"LD_PRELOAD", "/sw/12.9/lib64/libcublas.so.12"}}).rewritten.empty());
}

TEST_CASE("A path into another CUDA becomes the same path into the toolkit") {
  const auto result = cleaned({{"CUDACXX", "ccache /env/bin/nvcc"},
                               {"EBROOTCUDA", "/sw/12.4"},
                               {"LDFLAGS", "-s  -L/sw/13/lib64 -Wl,-rpath,/sw/13/lib64 -L/env/lib"},
                               {"CUDNN_ROOT", "/sw/13"},
                               {"CUDA_APP_ENV", "/env"},
                               {"CUDA_PATH_V13_0", "/sw/13"}});
  CHECK(result.rewritten ==
        std::map<std::string, std::string>{
            {"CUDACXX", "ccache /ours/bin/nvcc"},
            {"EBROOTCUDA", "/ours"},
            {"LDFLAGS", "-s  -L/ours/lib64 -Wl,-rpath,/ours/lib64 -L/env/lib"}});
  CHECK(cleaned({{"CXXFLAGS", "-isystem /env/include"}}).findings.at(0).is_mismatch);
}

TEST_CASE("A Makefile's variable is overridden, but never the user's") {
  const detect::FixedPaths paths{
      {"/usr/local/cuda-8.0", "", "CUDA"},  {"/sw/13/bin/nvcc", "", "NV"},
      {"/opt/cuda", "", "CUDA_DIR", true},  {"/opt/cuda", "", "LD_PRELOAD", true},
      {"/opt/cuda/samples", "", "SAMPLES"}, {"/env", "", "CUDA_APP"},
      {"/opt/cuda", "", "PREFIX"},          {"/opt/cuda", "", "CUDNN_DIR"},
      {"/opt/cuda/include", "", "INCDIR"},  {"/opt/cuda", "", "SDK", false, true, true}};
  using Values = std::map<std::string, std::string>;
  CHECK(overrides_for(paths, Path("/a b"), {}, on_a_cluster) ==
        Values{{"CUDA_DIR", "/a b"},
               {"MAKEFLAGS", R"(CUDA=/a\ b NV=/a\ b/bin/nvcc LD_PRELOAD=/a\ b)"}});
  const os::Variables own{{"MAKEFLAGS", "s NV=mine"}, {"CUDA_DIR", "/mine"}, {"LD_PRELOAD", "x"}};
  CHECK(overrides_for(paths, Path("/a"), own, on_a_cluster) ==
        Values{{"MAKEFLAGS", "s NV=mine CUDA=/a"}});
}

TEST_CASE("Only a fixed path that is used, and where another release lies, is a mismatch") {
  const auto stops = [](const detect::FixedPath& fixed, bool is_used) {
    return std::ranges::any_of(judge_fixed_paths({fixed}, is_used, ours(), on_a_cluster),
                               &cuda::Finding::is_mismatch);
  };
  CHECK(stops({"/sw/13/include", "M:1"}, true));
  CHECK_FALSE(stops({"/sw/13/include", "M:1"}, false));
  CHECK_FALSE(stops({"/sw/12.9/include", "M:1"}, true));
  CHECK_FALSE(stops({"/usr/local/cuda/bin/nvcc", "M:1"}, true));
  CHECK_FALSE(stops({.path = "/sw/13/include", .place = "M:1", .is_certain = false}, true));
}

TEST_CASE(
    "A command's words bring another CUDA in only by its compiler, headers or linked libraries") {
  const auto stops = [](std::string_view line) {
    return !judge_words(split(line, " "), "it", ours(), on_a_cluster).empty();
  };
  for (const auto* line :
       {"/sw/13/bin/nvcc a.cu", "cc -isystem/sw/13/include", "cc -I/env/include",
        "make INC=-I/sw/13/include", "g++ -L/env/lib -lcudart", "nvcc -L/sw/13/lib64",
        "g++ -L/ours/lib64 -L/env/lib -lcufft", "g++ -L/env/lib -L/ours/lib64 -lnvrtc",
        "cmake -DCUDAToolkit_ROOT=/sw/13"})
    CHECK(stops(line));
  for (const auto* line :
       {"cc -L/sw/13/lib64/stubs -lcuda", "cc -L/env/lib -lz", "nvcc -L/env/lib",
        "make NCU=/sw/13/bin/ncu", "g++ -L/ours/lib64 -L/env/lib -lnvrtc",
        "cc -lcudart -L/sw/13/lib64/stubs -lcuda", "g++ -L/ours/linker/lib -L/env/lib -lcudart",
        "cmake -DCMAKE_INSTALL_PREFIX=/env"})
    CHECK_FALSE(stops(line));
}

}  // namespace
}  // namespace minictk::select
