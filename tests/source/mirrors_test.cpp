#include "minictk/source/mirrors.hpp"

#include "testing.hpp"

namespace minictk::source {
namespace {

TEST_CASE("A mirror that ends in cuda/redist means the place above") {
  const auto first_of = [](const Strings& places) {
    Progress silent;
    return Mirrors(places, {}, silent).urls().front().text();
  };
  CHECK(first_of({"https://host/compute/cuda/redist/"}) == "https://host/compute");
  CHECK(first_of({}) == "https://developer.download.nvidia.com/compute");
}

}  // namespace
}  // namespace minictk::source
