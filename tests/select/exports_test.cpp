#include "minictk/select/exports.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

os::Variables exported_for(const std::string& flags, const Surroundings& around) {
  const Environment environment{{Path("/cuda"), answer_to(flags)}};
  Remarks remarks;
  const auto activation =
      activation_of(environment, decide(facts_of({.flags = flags})), around, remarks);
  return toolkit::with_exports(toolkit::exports_for(activation, around.variables),
                               around.variables);
}

TEST_CASE("Every audience gets the same variables") {
  const std::string flags = "--cuda 12.9 -c nvrtc --arch 90 --link-only";
  const auto here = exported_for(flags, {.for_make = {{"CUDAPATH", "/cuda"}}});
  CHECK(here.get("CUDAPATH") == "/cuda");
  CHECK(here.get("CUDAARCHS") == "90");
  CHECK(exported_for(flags, {.audience = Audience::another_machine,
                             .for_make = {{"CUDAPATH", "/cuda"}}}) == here);
}

TEST_CASE("torch gets architectures only where it can ask no GPU and the user has named none") {
  const std::string flags = "--cuda torch -c nvrtc";
  constexpr auto name = "TORCH_CUDA_ARCH_LIST";
  CHECK(exported_for(flags, {}).get(name).starts_with("8.0"));
  CHECK(exported_for(flags, {.has_gpu = true}).get(name).empty());
  CHECK(exported_for(flags, {.variables = {{name, "7.5"}}}).get(name) == "7.5");
}

TEST_CASE("CMake's launcher follows the toolkit on PATH, and precedes a supplied CMake") {
  const Surroundings around{.build_tools = {.folders = {"/supplied"}},
                            .cmake_launcher = Path("/launcher")};
  CHECK(exported_for("--cuda 12.9", around).list("PATH") ==
        Strings{"/cuda/bin", "/launcher", "/supplied"});
}

}  // namespace
}  // namespace minictk::select
