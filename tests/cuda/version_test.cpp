#include "minictk/cuda/version.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("A partial release accepts its own line only") {
  for (const auto* text : {"12.1", "v12.1", "12-1", " 12.1 "}) {
    CHECK(WantedRelease::parse(text).accepts(Version::of({12, 1, 1})));
    CHECK_FALSE(WantedRelease::parse(text).accepts(Version::of({12, 10, 0})));
  }
  for (const auto* text : {"12.", "twelve", "12..9", "12.9.1.1", "99999999999"})
    CHECK(error_of([&] { WantedRelease::parse(text); }).starts_with("2"));
}

}  // namespace
}  // namespace minictk::cuda
