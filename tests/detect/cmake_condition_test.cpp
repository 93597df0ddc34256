#include "minictk/detect/cmake_condition.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

std::optional<bool> value_of(const std::string& condition) {
  return evaluate_condition(split(condition, " "),
                            {{"YES", "ON"}, {"NO", "off"}, {"KIND", "cuda"}});
}

TEST_CASE("A condition is settled as far as the command's switches go") {
  CHECK(value_of("YES AND NOT NO") == true);
  CHECK(value_of("NO AND OTHER") == false);
  CHECK(value_of("OTHER OR ( YES AND KIND STREQUAL cuda )") == true);
  CHECK(value_of("NOT DEFINED NO") == false);
  CHECK(!value_of("YES AND OTHER"));
  CHECK(!value_of("( ( ("));
}

}  // namespace
}  // namespace minictk::detect
