#include "minictk/os/lock.hpp"

#include "minictk/os/filesystem.hpp"
#include "testing.hpp"

namespace minictk::os {
namespace {

TEST_CASE("Shared locks exclude only an exclusive one") {
  const Scratch folder(absolute("locks"));
  const auto path = folder.path() / "a";
  Progress silent;
  {
    const auto first = Lock::try_take(path, Lock::Mode::shared, silent);
    CHECK((first && first->is_held()));
    CHECK(Lock::try_take(path, Lock::Mode::shared, silent).has_value());
    CHECK_FALSE(Lock::try_take(path, Lock::Mode::exclusive, silent).has_value());
  }
  CHECK(Lock::try_take(path, Lock::Mode::exclusive, silent).has_value());
}

}  // namespace
}  // namespace minictk::os
