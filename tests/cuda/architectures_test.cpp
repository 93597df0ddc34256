#include "minictk/cuda/architectures.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

std::string variable(const std::string& name, const std::string& arch,
                     const Version& release = {}) {
  for (const auto& [known, value] : variables_for(ArchitectureList::parse(arch).in(release))) {
    if (known == name) return value;
  }
  return "";
}

std::string lines_of(const std::string& arch) {
  Lines lines;
  for (const auto& one : ArchitectureList::parse(arch).named)
    lines = lines.shared_with(lines_for(one));
  return lines.is_empty() ? "none" : lines.text();
}

TEST_CASE("each tool gets the architectures in its own syntax, from any tool's") {
  const std::string mixed = "SM_90a, 8.6+PTX;80-real compute_75 12.0";
  CHECK(variable("CUDAARCHS", mixed) == "90a;86;80-real;75-virtual;120");
  CHECK(variable("TORCH_CUDA_ARCH_LIST", mixed) == "9.0a;8.6+PTX;8.0;7.5+PTX;12.0");
  CHECK(variable("CUDA_COMPUTE_CAP", mixed) == "75");
  CHECK(variable("CUDAARCHS", "[80, \"sm_80\", 8.0]") == "80");
}

TEST_CASE("all-major is spelt out for the release") {
  CHECK(variable("TORCH_CUDA_ARCH_LIST", "all-major", Version::of({12, 4})) ==
        "5.0;6.0;7.0;8.0;9.0+PTX");
  CHECK(variable("CUDAARCHS", "all-major", Version::of({13, 0})) ==
        "75-real;80-real;90-real;100-real;110-real;120");
}

TEST_CASE("what is no architecture is refused, or in a variable passed over") {
  for (const auto* word : {"85", "8", "80a", "90f", "8.66", "sm_", "9000", "hopper", "$(id)"})
    CHECK_THROWS_AS(ArchitectureList::parse(word), Error);
  CHECK(ArchitectureList::parse_leniently("Ampere;9.0").named == Architectures{{90}});
}

TEST_CASE("architectures bound the release at both ends") {
  CHECK(lines_of("75,86") == "every CUDA");
  CHECK(lines_of("61") == "CUDA 12.9 and earlier");
  CHECK(lines_of("90a") == "CUDA 12.0 and later");
  CHECK(lines_of("70,120") == "CUDA 12.8 to 12.9");
  CHECK(lines_of("35,120") == "none");
  CHECK(lines_of("30") == "none");
  CHECK(lines_of("130") == "every CUDA");
}

TEST_CASE("a number as __CUDA_ARCH__ has it is no architecture") {
  CHECK_FALSE(Architecture::parse("800"));
  CHECK(Architecture::parse("130"));
}

}  // namespace
}  // namespace minictk::cuda
