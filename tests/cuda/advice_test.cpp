#include "minictk/cuda/advice.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("a hint names another release only if the build can live with it") {
  const Lines driver{.newest = Version::of({12, 4})};
  CHECK(way_to(driver, "switch", {}) == "switch");
  CHECK(way_to(driver, "switch", {.torch = Version::of({12, 1})}) == "switch");
  CHECK(way_to(driver, "switch", {.torch = Version::of({13, 0})}) ==
        "install a torch that is built for CUDA 12.4 and earlier");
  CHECK(way_to(driver, "switch", {.architectures = lines_for({120})}) ==
        "build only for the architectures of CUDA 12.4 and earlier");
}

std::string hint_for(const std::string& line) {
  return advice_on_refusal(line).value_or(Advice()).fix;
}

TEST_CASE("a hint is written for the tool that complained") {
  CHECK(
      contains(hint_for("nvcc warning : Cannot find valid GPU for '-arch=native'"), "-arch=sm_80"));
  CHECK(contains(hint_for("make: g++: No such file or directory"), "--compiler gcc"));
  CHECK(contains(hint_for("error: unsupported clang version!"), "NVCC_APPEND_FLAGS=-ccbin=g++"));
  CHECK(hint_for("g++: error: a.cpp: No such file or directory").empty());
  CHECK(contains(advice_on_fixed_root("/opt/cuda", "Makefile:1").fix, "$(CUDA_HOME) for make"));
}

}  // namespace
}  // namespace minictk::cuda
