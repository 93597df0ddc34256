#include "minictk/select/meant.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

toolkit::Toolkit toolkit_of(const std::string& flags) { return {Path("/root"), answer_to(flags)}; }

TEST_CASE(
    "With nothing named, a command that looks means the active toolkit, then the last run's") {
  const auto nothing = decide(facts_of({}));
  const auto held = toolkit_of("--cuda 12.9 -c nvrtc");
  for (const auto intent : {Intent::test, Intent::examine, Intent::mention}) {
    CHECK(which_is_meant(nothing, {true, held, held}, intent) == Meant::active);
    CHECK(which_is_meant(nothing, {.last_run = held}, intent) == Meant::last_run);
    CHECK(which_is_meant(nothing, {.is_any_active = true, .last_run = held}, intent) ==
          Meant::requested);
    CHECK(which_is_meant(decide(facts_of({.toml = "cuda = 13"})), {true, held}, intent) ==
          Meant::requested);
  }
  CHECK(which_is_meant(nothing, {true, held}, Intent::use) == Meant::requested);
  CHECK(which_is_meant(nothing, {true, held}, Intent::describe) == Meant::requested);
}

TEST_CASE("A toolkit in use stands in only for its own release") {
  const auto project = decide(facts_of({.toml = "cuda = 12"}));
  auto requested = answer_to("--cuda 12.9 -c nvrtc");
  const auto thin = toolkit_of("--cuda 12.9 -c nvrtc --link-only");
  CHECK(which_stands_in(requested, true, project, {true, thin}, Intent::mention) == Meant::active);
  CHECK(which_stands_in(requested, false, project, {.last_run = thin}, Intent::examine) ==
        Meant::last_run);
  CHECK(which_stands_in(requested, true, project, {.last_run = thin}, Intent::examine) ==
        Meant::requested);
  CHECK(which_stands_in(requested, false, decide(facts_of({.flags = "--cuda 12"})),
                        {.last_run = thin}, Intent::examine) == Meant::requested);

  requested.version = cuda::Version::of({12, 8, 0});
  CHECK(which_stands_in(requested, true, project, {true, thin}, Intent::mention) ==
        Meant::requested);
}

}  // namespace
}  // namespace minictk::select
