#include "minictk/select/one_off.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

bool lies_in_the_cache(const Given& given, const std::string& held = "--cuda 12.9 -c nvrtc") {
  auto facts = facts_of(given);
  if (!held.empty()) facts.project_prefix = answer_to(held);
  return is_one_off(decide(facts));
}

TEST_CASE("What would replace the project's toolkit is a one-off, and what adds to it is not") {
  const std::string toml = "cuda = '12.9'\ncomponents = 'nvrtc cudnn@9'";
  for (const std::string lock : {"", "--cuda 12.9 -c nvrtc"}) {
    for (const auto* flags :
         {"--cuda 12.4", "--cuda torch", "--source conda", "-c cccl", "--without nvrtc",
          "--with cudnn@8", "--link-only", "--slim", "--run-only", "--no-deps", "--no-patch-glibc",
          "--target linux-aarch64", "--platform win-64"}) {
      INFO(flags << "; lock: " << lock);
      CHECK(lies_in_the_cache({.flags = flags, .toml = toml, .lock = lock}));
    }
    for (const auto* flags :
         {"--cuda 12.9", "--cuda 12.9.0", "--source nvidia", "--with cublas,cudnn",
          "-c nvrtc,cudnn@9,cccl", "--compiler gcc", "--arch 80"}) {
      INFO(flags << "; lock: " << lock);
      CHECK_FALSE(lies_in_the_cache({.flags = flags, .toml = toml, .lock = lock}));
    }
  }
}

TEST_CASE("The project file itself may change its prefix, and a subset may fill an empty one") {
  CHECK_FALSE(lies_in_the_cache({.toml = "cuda = 13\nlink-only = true"}));
  CHECK_FALSE(lies_in_the_cache({.flags = "--link-only", .toml = "cuda = 12"}, ""));
  CHECK(lies_in_the_cache({.flags = "--cuda 13", .toml = "cuda = 12"}, ""));
}

TEST_CASE("An architecture that needs another release is a one-off unless the project names it") {
  CHECK(lies_in_the_cache({.variables = {{"CUDAARCHS", "35"}}, .toml = "cuda = 'latest'"}));
  CHECK_FALSE(lies_in_the_cache({.toml = "cuda = 'latest'\narch = [35]"}));
}

}  // namespace
}  // namespace minictk::select
