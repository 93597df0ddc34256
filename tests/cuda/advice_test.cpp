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

}  // namespace
}  // namespace minictk::cuda
