#include "minictk/base/path.hpp"

#include "testing.hpp"

namespace minictk {
namespace {

std::string cleaned(std::string_view text) {
  const auto path = RelativePath::parse(text);
  return path ? path->text() : "refused";
}

TEST_CASE("A relative path loses its empty and dot steps") {
  CHECK(cleaned("./a//b/./c/") == "a/b/c");
  CHECK(cleaned("a/..b/c..") == "a/..b/c..");
}

TEST_CASE("A path that could leave its folder is refused") {
  for (const auto* text : {"", ".", "/a", "../a", "a/../b", "a\\b", "C:/a", "./C:a", "a\nb"})
    CHECK(cleaned(text) == "refused");
  CHECK(cleaned(std::string(2000, 'a')) == "refused");
}

TEST_CASE("Names that Windows cannot hold are known") {
  const auto fits = [](const char* text) {
    const auto path = RelativePath::parse(text);
    return path && path->fits_windows();
  };
  for (const auto* text : {"a/CON", "nul.txt", "a/Com1.h", "ab:c", "a.", "a /b", "a?"})
    CHECK_FALSE(fits(text));
  for (const auto* text : {"console.h", "com.h", "CUDA 12.9.props"}) CHECK(fits(text));
}

TEST_CASE("A root is its own parent") {
  CHECK(Path("/a").parent() == Path("/"));
  CHECK(Path("/").parent() == Path("/"));
  CHECK(Path("C:/a").parent().parent() == Path("C:/"));
}

}  // namespace
}  // namespace minictk
