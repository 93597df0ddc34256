#include "minictk/select/decide.hpp"

#include <array>

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

// In the order in which they are asked.
std::string questions_for(const Given& given) {
  constexpr std::array names = {"sources", "torch", "driver", "gpu"};
  Strings asked;
  auto facts = facts_of(given);
  while (const auto question = decide(facts).question) {
    asked.emplace_back(names.at(static_cast<std::size_t>(*question)));
    facts.found.answered.insert(*question);
  }
  return join(asked, " ");
}

TEST_CASE("The machine is asked only what the request depends on") {
  const auto gpu = machine_with(13, 90);
  CHECK(questions_for({.flags = "--cuda 12.9 --with cublas", .found = gpu}).empty());
  CHECK(questions_for({.flags = "--cuda 13.0 --with cudnn", .found = gpu}).empty());
  CHECK(questions_for({.lock = "--cuda driver -c nvrtc", .found = gpu}).empty());
  CHECK(questions_for({.flags = "--cuda 12 --with cudnn"}) == "driver gpu");
  CHECK(questions_for({.flags = "--cuda 12", .lock = "--cuda 12 -c nvrtc"}).empty());
  CHECK(questions_for({.flags = "--cuda 12 --platform win-64"}).empty());
  CHECK(questions_for({.flags = "--cuda driver"}) == "driver");
  CHECK(questions_for({.flags = "--cuda driver", .found = gpu}) == "driver gpu");
  CHECK(questions_for({.flags = "--cuda torch"}) == "torch");
  CHECK(questions_for({.flags = "--detect --cuda 12.9"}) == "sources");
  CHECK(questions_for({.flags = "--detect", .found = {.detection = {.uses_torch = true}}}) ==
        "sources torch driver");
}

TEST_CASE("With no release named, a package's name gives one, then torch, then the driver") {
  Answers found = machine_with(13, 90);
  found.detection.uses_torch = true;
  const auto release_for = [&](const std::string& flags) {
    const auto release = decide(facts_of({.flags = flags, .found = found})).spec.cuda;
    return release ? release->text() : "";
  };
  CHECK(release_for("--detect") == "driver");
  found.torch = host::Torch{Path("/site"), "2.8", cuda::Version::of({12, 8})};
  CHECK(release_for("--detect") == "torch");
  CHECK(release_for("--detect -c libcublas-12-6") == "12.6");
  found = {};
  CHECK(release_for("--detect") == "latest");
  CHECK(release_for("--link-only").empty());
}

TEST_CASE("What detection has to say is a value") {
  const detect::Detection detection{
      .needed = {{"cufft", "a.cu:1"}},
      .suggested = {{"nccl", "a.cu:2"}},
      .static_libraries = {{"cufft", {"-lcufft_static", "Makefile:3"}}}};
  const auto decision =
      decide(facts_of({.flags = "--detect --cuda 12 --slim", .found = {.detection = detection}}));
  CHECK(decision.spec.components == Strings{"cufft", "nvcc"});
  REQUIRE(decision.remarks.size() == 3);
  CHECK(decision.remarks[0].text == "detected cufft (a.cu:1)");
  CHECK(decision.remarks[1].level == Remark::Level::hint);
  CHECK(decision.remarks[2].text.starts_with("Makefile:3 links '-lcufft_static'"));
}

}  // namespace
}  // namespace minictk::select
