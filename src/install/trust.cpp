#include "minictk/install/trust.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/bundle.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

using cuda::Artifact;
using store::EntryId;
using store::Proof;

// A smaller archive costs less than the requests would.
constexpr std::uint64_t largest_read_whole = 8'000'000;

std::string ranges_memo(const Artifact& artifact, const std::string& folder) {
  return fmt::format("ranges/{}-{:x}", artifact.sha256.hex(), content_hash(folder));
}

void append(store::EntryIds& ids, const store::EntryIds& more) {
  ids.insert(ids.end(), more.begin(), more.end());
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

bool is_worth_reading_in_part(const Artifact& artifact) {
  return artifact.is_archive() && artifact.size > largest_read_whole &&
         artifact.role == Artifact::Role::library;
}

Strings Trust::folders_of(const Artifact& artifact) const {
  Strings folders;
  for (const auto& url : mirrors_.urls())
    folders.push_back((url / artifact.product / "redist").identity());
  return folders;
}

store::EntryIds Trust::ranges_read_of(const Artifact& artifact) const {
  store::EntryIds ids;
  for (const auto& folder : folders_of(artifact)) {
    if (const auto id = EntryId::parse(cache_.recall(ranges_memo(artifact, folder)).value_or("")))
      ids.push_back(*id);
  }
  return ids;
}

Origins Trust::origins_for(const Artifact& artifact) const {
  Origins origins{.accepted = restored_entries(cache_, tree_)};
  for (const auto& folder : folders_of(artifact))
    origins.mirrors.push_back(store::origin_tag(folder));
  // For an entry whose name has no origin, only these tell.
  append(origins.accepted, ranges_read_of(artifact));
  std::ranges::copy_if(in_prefix_, std::back_inserter(origins.accepted),
                       [](const EntryId& id) { return id.origin.empty() || id.is_from_bundle(); });
  return origins;
}

std::optional<Sha256> Trust::locked_digest_of(const Artifact& artifact) const {
  if (!artifact.locked) return std::nullopt;
  const auto expected = artifact.locked->find(tree_.least_subset_of(artifact));
  return expected == artifact.locked->end() ? std::nullopt : std::optional(expected->second);
}

bool Trust::files_match(const EntryId& id, Subset subset, const Sha256& expected) const {
  const auto memo = fmt::format("kept/{}-{}", id.name(), row_of(subset).name);
  if (cache_.recall(memo) == expected.hex()) return true;
  const auto entry = store::open_entry(cache_, id);
  if (!entry || kept_files_digest(entry->files(), entry->members, subset) != expected) return false;
  cache_.remember(memo, expected.hex());
  return true;
}

bool Trust::check_and_note(const EntryId& id, const Artifact& artifact) const {
  // The usual case, which needs none of the cache's records.
  if (id.is_verified()) return true;
  const LockedFiles locked{artifact.locked.has_value(), locked_digest_of(artifact),
                           artifact.locked.value_or(cuda::SubsetDigests())};
  const auto verdict = judge(id, origins_for(artifact), locked);
  if (verdict == Verdict::accepted_if_files_match && locked.needed)
    return files_match(id, tree_.least_subset_of(artifact), *locked.needed);
  return verdict == Verdict::accepted;
}

bool Trust::check_and_note(const store::EntryIds& ids) const {
  return std::ranges::equal(ids, tree_.artifacts, [&](const EntryId& id, const Artifact& artifact) {
    return check_and_note(id, artifact);
  });
}

std::optional<store::Entry> Trust::find_entry(const Artifact& artifact) const {
  const auto subset = tree_.least_subset_of(artifact);
  if (auto verified = store::find_entry(cache_, artifact.sha256, subset)) return verified;

  store::EntryIds ids;
  for (const auto& [locked_subset, expected] : artifact.locked.value_or(cuda::SubsetDigests())) {
    for (const auto proof : {Proof::pinned, Proof::ranges})
      ids.push_back(EntryId::of_part(artifact.sha256, locked_subset, proof, expected));
  }
  append(ids, ranges_read_of(artifact));
  append(ids, restored_entries(cache_, tree_));
  // A bundle's entry does not say how much of the archive it holds, so it serves only its own key.
  std::ranges::remove_copy_if(in_prefix_, std::back_inserter(ids), &EntryId::is_from_bundle);
  std::erase_if(ids, [&](const EntryId& id) {
    return id.archive != artifact.sha256 || !check_and_note(id, artifact);
  });
  return store::find_entry(cache_, artifact.sha256, subset, ids);
}

bool Trust::has_part_to_read(const Artifact& artifact) const {
  const auto subset = tree_.subset_of(artifact);
  // A subset digest would not cover what is kept beyond the least.
  return subset != Subset::all && subset == tree_.least_subset_of(artifact) &&
         is_worth_reading_in_part(artifact);
}

bool Trust::may_read_ranges(const Artifact& artifact) const {
  if (!has_part_to_read(artifact)) return false;
  return artifact.locked ? locked_digest_of(artifact).has_value() : tree_.has_stubs();
}

bool Trust::lacks_digest_for_ranges(const Artifact& artifact) const {
  return artifact.locked && !locked_digest_of(artifact) && has_part_to_read(artifact);
}

bool Trust::may_read_ranges_from(const Artifact& artifact, const std::string& url) const {
  const auto& origin = artifact.archive().listed_in;
  const bool served_the_manifest = !origin.empty() && url.starts_with(origin + "/");
  return may_read_ranges(artifact) && (artifact.locked || served_the_manifest);
}

EntryId Trust::id_of_ranges(const Artifact& artifact, const Sha256& files) const {
  const auto subset = tree_.subset_of(artifact);
  if (artifact.locked) return EntryId::of_part(artifact.sha256, subset, Proof::pinned, files);
  return EntryId::of_part(artifact.sha256, subset, Proof::ranges, files,
                          store::origin_tag(artifact.archive().listed_in));
}

void Trust::remember_ranges(const EntryId& id, const Artifact& artifact) const {
  if (id.proof == Proof::ranges)
    cache_.remember(ranges_memo(artifact, artifact.archive().listed_in), id.name());
}

}  // namespace minictk::install
