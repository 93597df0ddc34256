#include "minictk/select/lock_update.hpp"

#include "requests.hpp"
#include "testing.hpp"

namespace minictk::select {
namespace {

constexpr auto locked_request = "--cuda 12.9 -c nvrtc";
constexpr auto project_text = "cuda = '12.9'\ncomponents = 'nvrtc'\n";

Decision in_project(const std::string& flags) {
  return decide(facts_of({.flags = flags, .toml = project_text, .lock = locked_request}));
}

project::LockFile next_for(const Decision& decision, const std::string& answered = locked_request) {
  return next_lock(decision, lock_of(answered).trees);
}

TEST_CASE("One job's platform is added to a lock, and a list of platforms replaces its own") {
  CHECK(platforms_to_lock(in_project("--platform win-64")).size() == 2);
  CHECK(platforms_to_lock(in_project("--platforms win-64")).size() == 1);
}

TEST_CASE("A lock changes with its request or its archives") {
  CHECK(is_up_to_date(in_project(""), next_for(in_project(""))));
  CHECK_FALSE(is_up_to_date(in_project("--cuda 12"), next_for(in_project("--cuda 12"))));
  CHECK(is_up_to_date(in_project("--cuda 12 --locked"), next_for(in_project("--cuda 12"))));
  CHECK_FALSE(
      is_up_to_date(in_project("--locked"), next_for(in_project(""), "--cuda 12.9 -c cccl")));
}

TEST_CASE("A lock records slim only where no project file says how much is wanted") {
  CHECK_FALSE(next_for(in_project("--slim")).is_slim_by_default);
  CHECK(next_for(decide(facts_of({.flags = "--slim", .lock = locked_request}))).is_slim_by_default);
}

TEST_CASE("Files are downloaded to be pinned when a subset is named, or all were pinned before") {
  CHECK(subsets_to_digest(in_project("")).empty());
  CHECK(subsets_to_digest(in_project("--link-only")) == std::vector{Subset::link_only});
  CHECK(subsets_to_digest(in_project("--link-only --locked")).empty());

  auto lock = lock_of("--cuda 12.9 -c nvrtc,cccl");
  Facts facts = facts_of({});
  for (auto& artifact : lock.trees.front().artifacts) {
    facts.lock = lock;
    CHECK(subsets_to_digest(decide(facts)).empty());
    artifact.locked = {{{Subset::link_only, Sha256::of("files")}}};
  }
  facts.lock = lock;
  CHECK(subsets_to_digest(decide(facts)) == std::vector{Subset::link_only});
}

TEST_CASE("Only an upgrade to another release moves the project file") {
  CHECK(release_for_project_file(in_project("--upgrade --cuda v13-0")) ==
        project::Release::parse("13.0"));
  CHECK_FALSE(release_for_project_file(in_project("--upgrade")));
  CHECK_FALSE(release_for_project_file(in_project("--cuda 13.0")));
  auto other_lock = in_project("--upgrade --cuda 13.0");
  other_lock.facts.lock_path = Path("/project/cuda13.lock");
  CHECK_FALSE(release_for_project_file(other_lock));
}

TEST_CASE("A lock that its own project would refuse is noticed") {
  CHECK_FALSE(is_refused_by_project(in_project("--slim"), lock_of(locked_request)));
  CHECK(is_refused_by_project(in_project("--with cccl"), lock_of("--cuda 12.9 -c nvrtc,cccl")));
}

}  // namespace
}  // namespace minictk::select
