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
  // A bundle of an earlier release does not say where its files came from, and served then too.
  if (id.proof == Proof::bundled_ranges && id.origin.empty()) return Verdict::accepted;
  return accepted_if(id.is_unverified_part() && contains(origins.mirrors, id.origin));
}

Verdict judge_under_lock(const EntryId& id, const LockedFiles& pins) {
  if (id.is_from_bundle())
    return pins.needed ? Verdict::accepted_if_files_match_pin
                       : accepted_if(id.proof == Proof::bundle);
  // A part is named by the digest of its files.
  const auto pin = pins.all.find(id.subset);
  return accepted_if(pin != pins.all.end() &&
                     id ==
                         EntryId::of_part(id.archive, id.subset, id.proof, pin->second, id.origin));
}

}  // namespace

Verdict judge(const EntryId& id, const Origins& origins, const LockedFiles& pins) {
  if (id.is_verified()) return Verdict::accepted;
  return pins.is_locked ? judge_under_lock(id, pins) : judge_without_lock(id, origins);
}

}  // namespace minictk::install
