#include "minictk/install/verdict.hpp"

#include <algorithm>

namespace minictk::install {
namespace {

using store::EntryId;
using store::Proof;

Verdict accepted_if(bool condition) { return condition ? Verdict::accepted : Verdict::refused; }

Verdict judge_without_lock(const EntryId& id, const Origins& origins) {
  if (id.proof == Proof::bundle || std::ranges::count(origins.accepted, id) > 0)
    return Verdict::accepted;
  // A bundle of an earlier minictk does not say where its files came from, and served then too.
  if (id.proof == Proof::bundled_ranges && id.origin.empty()) return Verdict::accepted;
  return accepted_if(id.is_unverified_part() && contains(origins.mirrors, id.origin));
}

Verdict judge_under_lock(const EntryId& id, const LockedFiles& locked) {
  if (id.is_from_bundle())
    return locked.needed ? Verdict::accepted_if_files_match
                         : accepted_if(id.proof == Proof::bundle);
  // A part is named by the digest of its files.
  const auto expected = locked.all.find(id.subset);
  return accepted_if(
      expected != locked.all.end() &&
      id == EntryId::of_part(id.archive, id.subset, id.proof, expected->second, id.origin));
}

}  // namespace

Verdict judge(const EntryId& id, const Origins& origins, const LockedFiles& locked) {
  if (id.is_verified()) return Verdict::accepted;
  return locked.is_locked ? judge_under_lock(id, locked) : judge_without_lock(id, origins);
}

}  // namespace minictk::install
