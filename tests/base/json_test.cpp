#include "minictk/base/json.hpp"

#include "testing.hpp"

namespace minictk {
namespace {

TEST_CASE("Brackets in strings do not count as nesting") {
  const auto parse = [](const std::string& text) {
    return error_of([&] { parse_json(text, "it", ErrorKind::untrusted); });
  };
  CHECK(parse(R"(["\")" + std::string(100, '[') + "\"]") == "no error");
  CHECK(contains(parse(std::string(100, '[')), "nested past the limit"));
}

TEST_CASE("A place in a document has a line") {
  const std::string text = "{\n\"a\": [\n{\"b\": 1},\n{\n\"b\": 2\n}\n],\n\"c\": 3\n}";
  CHECK(line_of(text, {"a", "0", "b"}) == 3);
  CHECK(line_of(text, {"a", "1", "b"}) == 5);
  CHECK(line_of(text, {"a", "1", "absent"}) == 4);
  CHECK(line_of(text, {"c"}) == 8);
}

}  // namespace
}  // namespace minictk
