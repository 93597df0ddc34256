#include "minictk/select/gaps.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

std::string refusal_of(const Given& given, const std::string& answered) {
  return error_of([&] { refuse_if_unmet(decide(facts_of(given)), answer_to(answered)); });
}

TEST_CASE("A subset may spare what a project lists, but not what a flag names") {
  const std::string nvrtc = "--cuda 12.9 -c nvrtc --run-only";
  CHECK(contains(refusal_of({nvrtc + " --with nvcc"}, nvrtc), "keeps nothing"));
  CHECK(refusal_of({.flags = "--cuda 12.9 --run-only", .toml = R"(components = ["nvcc", "nvrtc"])"},
                   nvrtc) == "no error");
}

TEST_CASE("A toolkit with nothing of what was named is no answer") {
  const std::string flags = "--cuda 12.9 -c nvrtc --without nvrtc";
  CHECK(contains(refusal_of({flags}, flags), "nothing of what was named"));
}

}  // namespace
}  // namespace minictk::select
