#include "minictk/select/source_order.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

using cuda::SourceName;

std::string sources_for(const Given& given, const SourceMemory& memory = {}) {
  const auto decision = decide(facts_of(given));
  Strings names;
  for (const auto source :
       in_order_to_try(sources_that_serve(decision, {decision.platform}), memory))
    names.push_back(source_name(source));
  return join(names, " ");
}

TEST_CASE("Both sources are tried only if nothing names one") {
  CHECK(sources_for({.flags = "--cuda 12.9"}) == "nvidia conda");
  CHECK(sources_for({.flags = "--cuda 12.9 --source nvidia"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 12.9 --mirror folder"}) == "nvidia");
  CHECK(sources_for({.flags = "--mirror folder", .toml = "source = 'conda'"}) == "conda");
  CHECK(sources_for({.flags = "--cuda 13", .lock = "--cuda 12.9 -c nvrtc"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 13", .prefix = "--cuda 12.9 -c nvrtc --source conda"}) ==
        "conda");
}

TEST_CASE("A link-only toolkit tries the source that ships stubs apart first") {
  CHECK(sources_for({.flags = "--cuda 12.9 --link-only"}) == "conda nvidia");
  CHECK(sources_for({.flags = "--cuda 11.8 --link-only"}) == "nvidia");
  CHECK(sources_for({.flags = "--link-only", .lock = "--cuda 12.9 -c nvrtc"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 12.9 --link-only"}, {.blocked = SourceName::conda}) ==
        "nvidia conda");
}

TEST_CASE("A source is not tried for a release or platform that it never has") {
  CHECK(sources_for({.flags = "--cuda 11.8"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 12 --platform win-64"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 12 --target linux-tegra"}) == "nvidia");
  CHECK(sources_for({.flags = "--cuda 11.8 --source conda"}) == "conda");
}

TEST_CASE("An answered request keeps its source, and a new one tries a blocked source last") {
  const Given given{.flags = "--cuda 12.9"};
  CHECK(sources_for(given, {.blocked = SourceName::nvidia}) == "conda nvidia");
  CHECK(sources_for(given, {SourceName::nvidia, SourceName::nvidia}) == "nvidia");
  CHECK(sources_for(given, {SourceName::conda}) == "conda");
}

TEST_CASE("A request has one identity in every spelling") {
  const auto identity = [](const char* flags) {
    return request_identity(decide(facts_of({.flags = flags})));
  };
  CHECK(identity("--cuda 12.9 -c nvcc,cublas") ==
        identity("--cuda cu129 -c libcublas --with nvcc"));
  CHECK(identity("--cuda 12.9") != identity("--cuda 12.9 --link-only"));
}

}  // namespace
}  // namespace minictk::select
