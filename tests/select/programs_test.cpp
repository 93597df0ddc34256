#include "minictk/select/programs.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

Decision for_app(const char* needed, Given given) {
  const detect::Binary app{Path("/app"), {"x86_64", split(needed, " ")}, true};
  given.found.binaries = std::make_shared<detect::Binaries>(detect::Binaries{{app}});
  given.found.answered = {Question::binaries, Question::driver, Question::gpu};
  return decide(facts_of(given));
}

TEST_CASE("--for means run-only unless the request needs more") {
  const auto subset_for = [](const std::string& flags, const std::string& toml = "") {
    return for_app("libcublas.so.12", {.flags = flags, .toml = toml}).subset;
  };
  CHECK(subset_for("--for app") == Subset::run_only);
  CHECK(subset_for("--for app --with cufft") == Subset::run_only);
  CHECK(subset_for("--for app --with nvcc") == Subset::all);
  CHECK(subset_for("--for app --with nvcc --run-only") == Subset::run_only);
  CHECK(subset_for("--for app --slim") == Subset::slim);
  CHECK(subset_for("--for app --link-only") == Subset::slim);
  CHECK(subset_for("--for app", "components = 'nvcc'\nlink-only = true") == Subset::run_only);
  CHECK(subset_for("", "for = 'app'\ncomponents = 'nvcc'") == Subset::all);
  CHECK(subset_for("", "for = 'app'\nrun-only = false") == Subset::all);
}

TEST_CASE("Within the sonames' major, the driver bounds the release unless a line is named") {
  const auto release_for = [](const std::string& flags, unsigned driver_major) {
    const auto decision =
        for_app("libcublas.so.12", {.flags = flags, .found = machine_with(driver_major, 90)});
    return request_for(decision, linux_64()).cuda.text();
  };
  CHECK(release_for("--for app", 13) == "12");
  CHECK(release_for("--for app", 12).ends_with("(up to 12.9)"));
  CHECK(release_for("--for app --cuda latest", 13) == "12");
  CHECK(release_for("--for app --cuda 12.4", 12) == "12.4");
}

TEST_CASE("A lock that has more than a program loads serves it") {
  const auto decision = for_app("libnvrtc.so.12", {.flags = "--for app --locked",
                                                   .lock = "--cuda 12.9 -c nvrtc,cublas,cccl"});
  CHECK(names_of(std::get<cuda::Tree>(choose(decision, linux_64()))) == "cuda_nvrtc");
}

TEST_CASE("A flag for one subset overrides the project's for its sibling") {
  CHECK(decide(facts_of({.flags = "--run-only", .toml = "link-only = true"})).subset ==
        Subset::run_only);
  CHECK(decide(facts_of({.flags = "--run-only --link-only"})).subset == Subset::slim);
}

}  // namespace
}  // namespace minictk::select
