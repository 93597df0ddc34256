#include "minictk/cuda/demands.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

Demands demands_for(const std::string& list) {
  Demands demands;
  for (const auto& one : ArchitectureList::parse(list).named)
    demands.push_back({one, "--arch", true});
  return demands;
}

std::string narrowed_for(const std::string& release, const std::string& list) {
  return narrowed(WantedRelease::parse(release), lines_meeting(demands_for(list))).id();
}

TEST_CASE("architectures narrow only a release that is left open") {
  CHECK(narrowed_for("latest", "61") == "up-to-12.9");
  CHECK(narrowed_for("latest", "120") == "latest");
  CHECK(narrowed_for("12", "61,120") == "from-12.8");
  CHECK(narrowed(WantedRelease::parse("12"), lines_meeting(demands_for("120"))).text() ==
        "12 (12.8 or later)");
  CHECK(narrowed_for("12", "90a") == "12");
  CHECK(narrowed_for("13", "61") == "13");
  CHECK(narrowed_for("12.4", "120") == "12.4");
}

TEST_CASE("of two that no release shares, the first counts") {
  const auto demands = demands_for("120,35");
  CHECK(lines_meeting(demands).text() == "CUDA 12.8 and later");
  const auto release = Version::of({13, 0});
  const auto* unmet = first_unmet(demands, release);
  REQUIRE(unmet == &demands.back());
  CHECK(advice_on_unmet(*unmet, demands, release, {}, false).fix == "take sm_35 out of --arch");
}

TEST_CASE("The cure for an architecture that no release has names all that must go") {
  const auto demands = demands_for("30,35,52");
  CHECK(advice_on_unmet(demands.front(), demands, Version::of({12, 9}), {}, false).fix ==
        "take sm_30 out of --arch, and sm_35 out of --arch");
}

}  // namespace
}  // namespace minictk::cuda
