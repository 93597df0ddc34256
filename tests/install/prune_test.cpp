#include "minictk/install/prune.hpp"

#include "minictk/os/machine.hpp"
#include "testing.hpp"

namespace minictk::install {
namespace {

// An entry of 1000 bytes for each age. Returns the ages that `retention` leaves.
std::vector<int> ages_left(const std::vector<int>& days, Retention retention) {
  const os::Scratch folder(os::absolute("prune"));
  const store::Cache cache(folder.path());
  cache.prepare();
  const auto receipt = [&](int age) {
    return cache.store() / Sha256::of(std::to_string(age)).hex() / "receipt";
  };
  for (const auto age : days) {
    os::write_file(receipt(age), std::string(1000, 'x'));
    os::set_mtime(receipt(age), os::seconds_now() - (age * os::seconds_a_day));
  }
  Progress silent;
  const auto pruned = prune_cache(cache, retention, silent);
  auto left = days;
  std::erase_if(left, [&](int age) { return !os::exists(receipt(age)); });
  CHECK(pruned.freed_bytes == 1000 * (days.size() - left.size()));
  return left;
}

TEST_CASE("Pruning takes what is too old, and then the oldest until the rest fits") {
  CHECK(ages_left({1, 40, 20}, {.max_age_seconds = 30 * os::seconds_a_day}) == std::vector{1, 20});
  CHECK(ages_left({9, 1, 20}, {.max_size = 2500}) == std::vector{9, 1});
}

TEST_CASE("A date from a clock that was wrong keeps nothing for ever") {
  CHECK(ages_left({1, -400}, {.max_size = 1500}) == std::vector{1});
}

TEST_CASE("Cleaning removes only names that minictk makes") {
  const os::Scratch folder(os::absolute("clean"));
  const store::Cache cache(folder.path());
  cache.prepare();
  for (const auto& place : {cache.metadata(), cache.store()}) os::write_file(place / "notes", "");
  cache.remember("pins/cuda-12", "12.9.1");
  Progress silent;
  clean_cache(cache, silent);
  CHECK(os::list_folder(cache.metadata()) == Strings{"notes"});
  CHECK(os::list_folder(cache.store()) == Strings{"notes"});
}

}  // namespace
}  // namespace minictk::install
