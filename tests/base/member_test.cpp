#include "minictk/base/member.hpp"

#include "testing.hpp"

namespace minictk {
namespace {

Member link(const char* path, const char* target) {
  return {.path = path, .type = Member::Type::link, .link_target = target};
}

TEST_CASE("Links are judged by where they really lead") {
  CHECK_FALSE(find_conflict({link("lib/a", "b"), link("lib/b", "../bin/c")}));
  CHECK(find_conflict({link("a", "."), link("b", "a/..")}));
  CHECK(find_conflict({link("a", "b"), link("b", "a")}));
  CHECK(find_conflict({link("a", "/etc")}));
  CHECK(find_conflict({link("a", "lib"), Member{"a/file"}}));
}

}  // namespace
}  // namespace minictk
