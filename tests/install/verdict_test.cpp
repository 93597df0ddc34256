#include "minictk/install/verdict.hpp"

#include "testing.hpp"

namespace minictk::install {
namespace {

using store::EntryId;
using store::Proof;

EntryId entry_proved_by(Proof proof, const std::string& origin = "") {
  return EntryId::of_part(Sha256::of("archive"), Subset::link_only, proof, Sha256::of("files"),
                          origin);
}

LockedFiles pinning(const char* files) {
  return {true, Sha256::of(files), {{Subset::link_only, Sha256::of(files)}}};
}

// With no lock, a lock with no pin, a pin of these files, and a pin of others.
std::string verdicts_on(const EntryId& id, const Origins& origins) {
  Strings words;
  for (const auto& pins :
       {LockedFiles(), LockedFiles{.is_locked = true}, pinning("files"), pinning("others")}) {
    const auto verdict = judge(id, origins, pins);
    if (verdict == Verdict::accepted_if_files_match)
      words.emplace_back("read");
    else
      words.emplace_back(verdict == Verdict::accepted ? "yes" : "no");
  }
  return join(words, " ");
}

TEST_CASE("What proves an entry decides whom it serves") {
  const Origins origins{.mirrors = {"a1"}};
  CHECK(verdicts_on({Sha256::of("archive")}, origins) == "yes yes yes yes");
  CHECK(verdicts_on(entry_proved_by(Proof::pinned), origins) == "no no yes no");
  CHECK(verdicts_on(entry_proved_by(Proof::ranges, "a1"), origins) == "yes no yes no");
  CHECK(verdicts_on(entry_proved_by(Proof::ranges, "b2"), origins) == "no no yes no");
  CHECK(verdicts_on(entry_proved_by(Proof::ranges), origins) == "no no yes no");
  CHECK(verdicts_on(entry_proved_by(Proof::bundle), origins) == "yes yes read read");
  CHECK(verdicts_on(entry_proved_by(Proof::bundled_ranges, "a1"), origins) == "yes no read read");
  CHECK(verdicts_on(entry_proved_by(Proof::bundled_ranges, "b2"), origins) == "no no read read");
  CHECK(verdicts_on(entry_proved_by(Proof::bundled_ranges), origins) == "yes no read read");
}

TEST_CASE("What the user has accepted serves any mirror, and still no lock") {
  for (const auto proof : {Proof::pinned, Proof::ranges, Proof::bundled_ranges}) {
    const auto id = entry_proved_by(proof, "b2");
    CHECK(verdicts_on(id, {.accepted = {id}}).starts_with("yes no "));
  }
}

}  // namespace
}  // namespace minictk::install
