#include "minictk/toolkit/diff.hpp"

#include "samples.hpp"
#include "testing.hpp"

namespace minictk::toolkit {
namespace {

std::string changes_for(const Members& planned, const Members& records, const Members& found,
                        Policy policy = {}) {
  TreePlan plan;
  Observed observed;
  for (const auto& member : planned) plan.items.push_back({member});
  for (const auto& record : records) observed.records.emplace(record.path, record);
  for (const auto& file : found) {
    observed.files.emplace(file.path, file);
    add_folders_above(file.path, observed.folders);
  }
  const auto changes = diff(plan, observed, policy);
  Strings said;
  const auto say = [&](const std::string& verb, const Strings& paths) {
    for (const auto& path : paths) said.push_back(join({verb, path}, " "));
  };
  say("blocked by", changes.obstacles);
  say("set aside", changes.set_aside);
  say("leave", changes.leave);
  say("remove", changes.remove);
  say("rmdir", changes.remove_folders);
  for (const auto& kept : changes.keep) say("keep", {kept.path});
  for (const auto& [item, is_dated_now] : changes.place)
    say(is_dated_now ? "renew" : "place", {item->member.path});
  return join(said, ", ");
}

TEST_CASE("What is minictk's is kept, replaced or removed") {
  const auto old = file_of("d/a", "old");
  const auto next = file_of("d/a", "new");
  CHECK(changes_for({old}, {}, {}) == "place d/a");
  CHECK(changes_for({old}, {old}, {old}) == "keep d/a");
  CHECK(changes_for({old}, {old}, {old}, {.replace_all = true}) == "place d/a");
  CHECK(changes_for({next}, {old}, {old}) == "renew d/a");
  CHECK(changes_for({}, {old}, {old}) == "remove d/a, rmdir d");
  // Emptied by a power cut, and arrived before a kill.
  CHECK(changes_for({old}, {old}, {file_of("d/a", "")}) == "place d/a");
  CHECK(changes_for({}, {old, next}, {next}) == "remove d/a, rmdir d");
}

TEST_CASE("What is not as minictk left it is the user's") {
  const auto ours = file_of("a", "ours");
  const auto edited = file_of("a", "edit", 2);
  const auto other = file_of("b", "other");
  CHECK(changes_for({}, {ours}, {edited}) == "leave a");
  CHECK(changes_for({ours}, {ours}, {edited}) == "set aside a, renew a");
  CHECK(changes_for({ours, other}, {other}, {ours, other}).starts_with("blocked by a"));
  CHECK(changes_for({file_of("a/b", "")}, {other}, {edited}).starts_with("blocked by a"));
  CHECK(changes_for({ours}, {ours}, {edited}, {.is_in_cache = true}) == "set aside a, renew a");
  CHECK(changes_for({ours}, {other}, {edited}, {.is_in_cache = true}) == "set aside a, renew a");
}

TEST_CASE("A file that a link newly leads to is new, though its name was free") {
  const Members before{file_of("so.12", "12"), link_of("so", "so.12")};
  CHECK(changes_for({file_of("so.13", "13"), link_of("so", "so.13")}, before, before) ==
        "remove so.12, renew so.13, place so");
}

}  // namespace
}  // namespace minictk::toolkit
