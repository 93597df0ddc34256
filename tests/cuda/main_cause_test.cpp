#include "minictk/cuda/main_cause.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

Artifact sized(const std::string& name, std::uint64_t megabytes, Reason reason) {
  return {
      .name = name, .product = "cuda", .size = megabytes * 1'000'000, .reason = std::move(reason)};
}

TEST_CASE("A large download is laid at the file that causes most of it") {
  Tree tree{.version = {}, .platform = Platform::parse("linux-64")};
  tree.artifacts = {sized("libcublas", 900, {Reason::Kind::needed_by, "libcusolver"}),
                    sized("libcufft", 400, {Reason::Kind::detected, "fft.cu:1"}),
                    sized("libcusolver", 100, {Reason::Kind::detected, "solve.cu:7"})};
  tree.artifacts.insert(tree.artifacts.begin(),
                        sized("cuda_cudart", 2, {Reason::Kind::detected, "solve.cu:1"}));
  const auto line = main_cause_of(tree.artifacts, tree).value_or("");
  CHECK(line.starts_with("solve.cu causes 1"));
  CHECK(line.ends_with("--without cusolver"));
  CHECK(!main_cause_of({tree.artifacts.back()}, tree));
}

TEST_CASE("All that a built program loads is not offered to be left out") {
  Tree tree{.version = {}, .platform = Platform::parse("linux-64"), .subset = Subset::run_only};
  tree.artifacts = {sized("libcublas", 900, {Reason::Kind::detected, "app"})};
  CHECK(!main_cause_of(tree.artifacts, tree));
}

}  // namespace
}  // namespace minictk::cuda
