#include "minictk/install/traces.hpp"

#include "minictk/os/machine.hpp"
#include "testing.hpp"

namespace minictk::install {
namespace {

TEST_CASE("A read of a shared file counts for all that have it, unless one of them explains it") {
  using Times = std::vector<std::int64_t>;
  const std::int64_t late = 40 * os::seconds_a_day;
  CHECK(last_uses({{1, {{7, late}}}, {2, {{7, late}}}, {3}}) == Times{late, late, 3});
  CHECK(last_uses({{1, {{7, late}}}, {late - 5, {{7, late}}}}) == Times{1, late - 5});
  CHECK(last_uses({{1, {{7, late}}}, {late, {{8, late}}}}) == Times{late, late});
}

}  // namespace
}  // namespace minictk::install
