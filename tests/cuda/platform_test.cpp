#include "minictk/cuda/platform.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("A Jetson is told from an Arm server") {
  const auto jetson = Platform::of_machine(false, "aarch64", true);
  CHECK(jetson.keys(Version::of({12, 6})) == Strings{"linux-aarch64"});
  CHECK(jetson.keys(Version::of({13, 0})) == Strings{"linux-aarch64", "linux-sbsa"});
  CHECK(Platform::of_machine(false, "aarch64", false).keys(Version::of({12, 6})) ==
        Strings{"linux-sbsa"});
}

}  // namespace
}  // namespace minictk::cuda
