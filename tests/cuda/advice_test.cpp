#include "minictk/cuda/advice.hpp"

#include "minictk/cuda/provides.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

std::string fix_for(const std::string& log) {
  const auto advice = advice_on_log(log);
  return advice.size() == 1 ? advice.front().fix : "";
}

TEST_CASE("a refused architecture is answered with a release that has it") {
  CHECK(fix_for("nvcc fatal   : Unsupported gpu architecture 'compute_61'")
            .starts_with("use --cuda 12.9"));
  CHECK(fix_for("nvcc fatal : Value 'sm_120' is not defined for option 'gpu-architecture'")
            .starts_with("use --cuda 12.8"));
  CHECK(fix_for("ValueError: Unknown CUDA arch (10.3) or GPU not supported")
            .starts_with("use --cuda 12.9"));
  CHECK(fix_for("20: Unsupported gpu architecture 'compute_30'").starts_with("take it out"));
}

TEST_CASE("a refused compiler and a missing GPU each have their cure") {
  CHECK(contains(fix_for("error: #error -- unsupported GNU version! gcc versions later"),
                 "--compiler gcc"));
  CHECK(contains(fix_for("CUDA_ARCHITECTURES is set to \"native\", but no GPU was detected."),
                 "--arch"));
  CHECK(advice_on_log("all is well\n").empty());
}

TEST_CASE("a path that the build has fixed is no missing component") {
  const std::string log = "make: /usr/local/cuda-12.4/bin/nvcc: No such file or directory";
  CHECK(missing_in_log(log).empty());
  CHECK(contains(advice_on_log(log).at(0).problem, "/usr/local/cuda-12.4 fixed"));
  CHECK(usual_root_in("/opt/cuda").size() == 9);
  CHECK(usual_root_in("/opt/cudagames/bin").empty());
}

TEST_CASE("a hint names another release only if the build can live with it") {
  const Lines driver{.newest = Version::of({12, 4})};
  CHECK(way_to(driver, "switch", {}) == "switch");
  CHECK(way_to(driver, "switch", {.torch = Version::of({12, 1})}) == "switch");
  CHECK(way_to(driver, "switch", {.torch = Version::of({13, 0})}) ==
        "install a torch that is built for CUDA 12.4 and earlier");
  CHECK(way_to(driver, "switch", {.architectures = lines_for({120})}) ==
        "build only for the architectures of CUDA 12.4 and earlier");
}

}  // namespace
}  // namespace minictk::cuda
