#include "minictk/project/edit.hpp"

#include "minictk/project/project_file.hpp"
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

TEST_CASE("A new release changes only the value of cuda") {
  CHECK(with_release("cuda = '12.9'  # why\r\nslim = true", Release::parse("13.0"), "f") ==
        "cuda = \"13.0\"  # why\r\nslim = true");
  CHECK(with_release("# cuda = 11\ncuda=12\nwith = 'npp'", Release::parse("13"), "f") ==
        "# cuda = 11\ncuda=\"13\"\nwith = 'npp'");
  CHECK(with_release("\"cuda\" = 12", Release::parse("torch"), "f") == "\"cuda\" = \"torch\"");
}

TEST_CASE("Any file's name can be a comment of a new project file") {
  const std::map<std::string, std::string> places = {{"cufft",
                                                      "gr\xf6\xdf"
                                                      "e.cu:1"},
                                                     {"npp", std::string(300, '.') + ":1"}};
  const auto text =
      new_project_text({.spec = {.cuda = Release::parse("12"), .components = {"cufft", "npp"}},
                        .needed = places,
                        .suggested = places});
  CHECK(ProjectFile::parse(text, "f").spec.components == Strings{"cufft", "npp"});
}

}  // namespace
}  // namespace minictk::project
