#include "minictk/cuda/main_cause.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

Artifact sized(const std::string& name, std::uint64_t megabytes, Reason reason) {
  return {.info = {name, "", "", "", "", "", ""},
          .product = "cuda",
          .release = {},
          .sha256 = {},
          .size = megabytes * 1'000'000,
          .reason = std::move(reason)};
}

TEST_CASE("A large download is laid at the file that causes most of it") {
  Selection selection{.cuda = {}, .platform = Platform::parse("linux-64")};
  selection.artifacts = {sized("libcublas", 900, {Reason::Kind::needed_by, "libcusolver"}),
                         sized("libcufft", 400, {Reason::Kind::detected, "fft.cu:1"}),
                         sized("libcusolver", 100, {Reason::Kind::detected, "solve.cu:7"})};
  selection.artifacts.insert(selection.artifacts.begin(),
                             sized("cuda_cudart", 2, {Reason::Kind::detected, "solve.cu:1"}));
  const auto line = main_cause_of(selection.artifacts, selection).value_or("");
  CHECK(line.starts_with("solve.cu causes 1"));
  CHECK(line.ends_with("--without cusolver"));
  CHECK(!main_cause_of({selection.artifacts.back()}, selection));
}

TEST_CASE("All that a built program loads is not offered to be left out") {
  Selection selection{
      .cuda = {}, .platform = Platform::parse("linux-64"), .subset = Subset::run_only};
  selection.artifacts = {sized("libcublas", 900, {Reason::Kind::detected, "app"})};
  CHECK(!main_cause_of(selection.artifacts, selection));
}

}  // namespace
}  // namespace minictk::cuda
