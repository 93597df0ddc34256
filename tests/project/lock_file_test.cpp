#include "minictk/project/lock_file.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::project {
namespace {

std::string error_after_edit(std::string_view from, std::string_view to) {
  const auto text = select::lock_of("--cuda 12.9 -c nvrtc").to_text();
  return error_of([&] { LockFile::parse(replace_all(text, from, to), "lock"); });
}

TEST_CASE("A lock that contradicts itself is refused") {
  CHECK(error_after_edit("cuda_nvrtc", "cuda_nvcc") == "no error");
  CHECK(
      contains(error_after_edit(R"("cuda": "12.9)", R"("cuda": "12.4)"), "is not of CUDA 12.4.0"));
  CHECK(contains(error_after_edit(R"("12.9")", R"("13")"), "asks for another release"));
  CHECK(contains(error_after_edit("linux-x86_64", "linux-sbsa"), "another platform"));
}

}  // namespace
}  // namespace minictk::project
