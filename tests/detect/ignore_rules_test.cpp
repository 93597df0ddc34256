#include "minictk/detect/ignore_rules.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

bool ignores(const std::string& rules, const std::string& path, bool is_folder = false) {
  return IgnoreRules(rules).match(path, is_folder) == IgnoreRules::Match::ignored;
}

TEST_CASE("Patterns mean what they mean to git") {
  CHECK(ignores("*.[ch]  \r\n", "a/b.c"));
  CHECK_FALSE(ignores("*.[!a-d]", "b.c"));
  CHECK_FALSE(ignores("*.c\n!b.?", "b.c"));
  CHECK_FALSE(ignores("/b.c\n#a", "a/b.c"));
  CHECK_FALSE(ignores("a/*.c", "a/x/b.c"));
  CHECK(ignores("a/**/b.c", "a/b.c"));
  CHECK(ignores("a/**/b.c", "a/x/y/b.c"));
  CHECK_FALSE(ignores("a/**", "a", true));
  CHECK(ignores("out/", "a/out", true));
  CHECK_FALSE(ignores("out/", "a/out"));
  CHECK(ignores("\\#a", "#a"));
  CHECK_FALSE(ignores("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(250, 'a')));
}

}  // namespace
}  // namespace minictk::detect
