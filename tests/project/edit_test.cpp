#include "minictk/project/edit.hpp"

#include "testing.hpp"

namespace minictk::project {
namespace {

TEST_CASE("A name is added in the list's own style, and taken out again") {
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"components = [\"nvcc\"] # x", R"(components = ["nvcc", "npp"] # x)"},
      {"components = 'nvcc, cub'\n", "components = 'nvcc, cub, npp'\n"},
      {"# with = [\r\ncomponents = [\r\n\t'nvcc', # ]\r\n]\r\n",
       "# with = [\r\ncomponents = [\r\n\t'nvcc', # ]\r\n\t\"npp\",\r\n]\r\n"},
      {"\xef\xbb\xbf\"with\"=[]", "\xef\xbb\xbf\"with\"=[\"npp\"]"},
  };
  for (const auto& [before, after] : edits) {
    CHECK(with_component(before, "npp", "file") == after);
    CHECK(without_component(after, "libnpp-dev", "file") == before);
  }
}

TEST_CASE("The default set stays, and a product is named once") {
  CHECK(with_component("cuda = '12'", "npp", "file") == "cuda = '12'\nwith = [\"npp\"]\n");
  CHECK(with_component("with = ['cudnn', 'npp']", "cudnn@9", "file") ==
        "with = ['npp', \"cudnn@9\"]");
}

TEST_CASE("A list that cannot be edited is left alone") {
  CHECK(error_of([] { with_component(R"(with = '["cub"]')", "npp", "file"); }).starts_with("2"));
}

}  // namespace
}  // namespace minictk::project
