#include "minictk/select/cmake_defaults.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

TEST_CASE("An exact toolkit's exports prepare for CMake in its project, or for a command") {
  auto decision = decide(facts_of({.flags = "--cuda 12.9"}));
  const auto without_nvcc = answer_to("--cuda 12.9 -c nvrtc");
  auto tree = without_nvcc;
  tree.artifacts.front().name = "cuda_nvcc";
  CHECK_FALSE(may_meet_cmake(decision, tree, false));
  CHECK(may_meet_cmake(decision, tree, true));
  decision.facts.settings.command = {"./build.sh"};
  CHECK(may_meet_cmake(decision, tree, false));
  CHECK_FALSE(may_meet_cmake(decision, without_nvcc, true));
}

TEST_CASE("The hook comes for CMake only where no other program is likely to mind it") {
  const install::Place cache;
  const install::Place prefix{install::Place::Kind::named_prefix, Path("/cuda")};
  cuda::Tree tree;
  CHECK(is_hook_worth_it_for_cmake({"pip", "install", "."}, tree, prefix, false));
  CHECK(is_hook_worth_it_for_cmake({"./build.sh"}, tree, cache, true));
  CHECK_FALSE(is_hook_worth_it_for_cmake({"./build.sh"}, tree, cache, false));
  CHECK_FALSE(is_hook_worth_it_for_cmake({"sbatch", "job.sh"}, tree, prefix, true));
  tree.target = cuda::Platform::parse("linux-aarch64");
  CHECK_FALSE(is_hook_worth_it_for_cmake({"cmake", "."}, tree, cache, true));
}

}  // namespace
}  // namespace minictk::select
