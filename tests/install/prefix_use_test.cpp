#include "minictk/install/prefix_use.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::install {
namespace {

cuda::Tree toolkit_of(const std::string& flags) {
  return select::answer_to("--cuda 12.9 -c " + flags);
}

std::string grown(const std::string& held, const std::string& wanted) {
  const auto tree = grown_to_serve(toolkit_of(held), toolkit_of(wanted));
  return tree ? names_of(*tree) + " " + std::string(row_of(tree->subset).name) : "none";
}

TEST_CASE("Only adding files leaves a build undisturbed") {
  CHECK_FALSE(disturbs_a_build(toolkit_of("cccl"), toolkit_of("cccl,nvrtc")));
  CHECK_FALSE(disturbs_a_build(toolkit_of("cccl --slim"), toolkit_of("cccl")));
  CHECK(disturbs_a_build(toolkit_of("cccl,nvrtc"), toolkit_of("cccl")));
  CHECK(disturbs_a_build(toolkit_of("cccl"), toolkit_of("cccl --slim")));
  CHECK(disturbs_a_build(toolkit_of("cccl --link-only"), toolkit_of("cccl")));
  CHECK(disturbs_a_build(toolkit_of("cccl"), toolkit_of("cccl --no-patch-glibc")));
}

TEST_CASE("A prefix in use keeps what it has, and gains what it lacks") {
  CHECK(grown("cccl,nvrtc", "cccl --link-only") == "cuda_cccl cuda_nvrtc all");
  CHECK(grown("nvrtc --slim", "cccl") == "cuda_cccl cuda_nvrtc all");
  CHECK(grown("cccl --link-only", "cccl") == "none");
  auto other = toolkit_of("cccl");
  other.artifacts.front().sha256 = Sha256::of("another archive");
  CHECK_FALSE(grown_to_serve(toolkit_of("cccl"), other));
}

}  // namespace
}  // namespace minictk::install
