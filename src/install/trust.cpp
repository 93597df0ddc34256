#include "minictk/install/trust.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/install/bundle.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

using cuda::Artifact;
using store::EntryId;
using store::Proof;

// A smaller archive costs less than the requests would.
constexpr std::uint64_t largest_read_whole = 8'000'000;

std::string ranges_memo(const Artifact& artifact) {
  return fmt::format("ranges/{}-{:x}", artifact.sha256.hex(), content_hash(artifact.info.origin));
}

store::EntryIds pinned_parts(const Artifact& artifact) {
  store::EntryIds ids;
  for (const auto& [subset, pin] : artifact.locked.value_or(cuda::FilePins())) {
    for (const auto proof : {Proof::pinned, Proof::ranges})
      ids.push_back(EntryId::of_part(artifact.sha256, subset, proof, pin));
  }
  return ids;
}

}  // namespace

Sha256 kept_files_digest(const Path& files, const Members& members, Subset subset) {
  Sha256Hasher hasher;
  for (const auto& member : toolkit::members_within(subset, members)) {
    hasher.update(fmt::format("{}\t{}\t{}\t{}\n", static_cast<char>(member.type), member.size,
                              member.path, member.link_target));
    if (member.is_file())
      os::for_each_chunk(os::File::open(files / member.path),
                         [&](std::string_view bytes) { hasher.update(bytes); });
  }
  return hasher.finish();
}

std::optional<Sha256> Trust::pin_of(const Artifact& artifact) const {
  if (!artifact.locked) return std::nullopt;
  const auto pin = artifact.locked->find(selection_.least_subset_of(artifact));
  return pin == artifact.locked->end() ? std::nullopt : std::optional(pin->second);
}

bool Trust::bundle_matches(const EntryId& id, Subset subset, const Sha256& pin) const {
  const auto memo = fmt::format("kept/{}-{}", id.name(), row_of(subset).name);
  if (cache_.recall(memo) == pin.hex()) return true;
  const auto entry = store::open_entry(cache_, id);
  if (!entry || kept_files_digest(entry->files(), entry->members, subset) != pin) return false;
  cache_.remember(memo, pin.hex());
  return true;
}

bool Trust::accepts(const EntryId& id, const Artifact& artifact) const {
  if (id.is_verified()) return true;
  if (id.proof == Proof::bundle) {
    const auto pin = pin_of(artifact);
    return !pin || bundle_matches(id, selection_.least_subset_of(artifact), *pin);
  }
  if (artifact.locked) return std::ranges::count(pinned_parts(artifact), id) > 0;
  return id.proof == Proof::ranges || std::ranges::count(in_prefix_, id) > 0;
}

bool Trust::accepts_all(const store::EntryIds& ids) const {
  return std::ranges::equal(
      ids, selection_.artifacts,
      [&](const EntryId& id, const Artifact& artifact) { return accepts(id, artifact); });
}

std::optional<store::Entry> Trust::find_entry(const Artifact& artifact) const {
  const auto subset = selection_.least_subset_of(artifact);
  if (auto verified = store::find_entry(cache_, artifact.sha256, subset)) return verified;
  auto ids = pinned_parts(artifact);
  if (const auto read = EntryId::parse(cache_.recall(ranges_memo(artifact)).value_or("")))
    ids.push_back(*read);
  std::ranges::copy(restored_entries(cache_, selection_), std::back_inserter(ids));
  // A bundle's entry does not say how much of the archive it holds, so it serves only its own key.
  std::ranges::copy_if(in_prefix_, std::back_inserter(ids),
                       [](const EntryId& id) { return id.proof != Proof::bundle; });
  std::erase_if(ids, [&](const EntryId& id) {
    return id.archive != artifact.sha256 || !accepts(id, artifact);
  });
  return store::find_entry(cache_, artifact.sha256, subset, ids);
}

bool Trust::may_read_ranges(const Artifact& artifact) const {
  if (artifact.size <= largest_read_whole || artifact.role != cuda::Artifact::Role::library)
    return false;
  if (selection_.subset_of(artifact) != selection_.least_subset_of(artifact)) return false;
  return artifact.locked ? pin_of(artifact).has_value() : selection_.has_stubs();
}

std::optional<Proof> Trust::proof_of_ranges(const Artifact& artifact,
                                            const std::string& url) const {
  if (!may_read_ranges(artifact)) return std::nullopt;
  if (artifact.locked) return Proof::pinned;
  const auto& origin = artifact.info.origin;
  return !origin.empty() && url.starts_with(origin + "/") ? std::optional(Proof::ranges)
                                                          : std::nullopt;
}

void Trust::remember_ranges(const EntryId& id, const Artifact& artifact) const {
  if (id.proof == Proof::ranges) cache_.remember(ranges_memo(artifact), id.name());
}

}  // namespace minictk::install
