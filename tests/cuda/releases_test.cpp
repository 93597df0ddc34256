#include "minictk/cuda/releases.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("An index is read whatever its markup, and sorted by number") {
  Strings labels;
  for (const auto& release :
       scan_index("<a href='redistrib_9.9.0.json'>redistrib_9.9.0.json</a><a "
                  "href=\"redistrib_9.10.0.json\"> redistrib_x.json redistrib_2.3-cuda12.9.json")) {
    labels.push_back(release.label());
  }
  CHECK(labels == Strings{"9.10.0", "9.9.0", "2.3-cuda12.9"});
}

TEST_CASE("Releases before 11.4.2 are refused") {
  for (const auto* text : {"10", "11.3", "11.4.1"})
    CHECK(contains(error_of([&] { refuse_if_too_old(WantedRelease::parse(text)); }), "11.4.2"));
  for (const auto* text : {"11", "11.4", "11.4.2", "latest"})
    CHECK(error_of([&] { refuse_if_too_old(WantedRelease::parse(text)); }) == "no error");
}

TEST_CASE("A driver's branch gives the newest CUDA that it runs") {
  CHECK(newest_line_for_driver(535) == Version::of({12, 2}));
  CHECK(newest_line_for_driver(565) == Version::of({12, 6}));
  CHECK_FALSE(newest_line_for_driver(450));
}

}  // namespace
}  // namespace minictk::cuda
