#pragma once

#include <optional>

#include "minictk/cuda/tree.hpp"
#include "minictk/install/verdict.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

// A subset digest: a SHA-256 over the type, path and bytes or target of each member of the subset.
Sha256 kept_files_digest(const Path& files, const Members& members, Subset subset);

// Whether reading only a part of this archive could save anything.
bool is_worth_reading_in_part(const cuda::Artifact& artifact);

// Applies `judge` to the entries of one cache, for one tree.
class Trust {
 public:
  // `in_prefix` are the entries of the prefix that is being changed.
  Trust(store::Cache cache, const source::Mirrors& mirrors, const cuda::Tree& tree,
        store::EntryIds in_prefix = {})
      : cache_(std::move(cache)),
        mirrors_(mirrors),
        tree_(tree),
        in_prefix_(std::move(in_prefix)) {}

  // Whether the entry may serve. The cache notes a bundle whose files were read and found to match.
  bool check_and_note(const store::EntryId& id, const cuda::Artifact& artifact) const;
  // One for each artifact.
  bool check_and_note(const store::EntryIds& ids) const;
  // The best proved of those that may serve.
  std::optional<store::Entry> find_entry(const cuda::Artifact& artifact) const;

  bool may_read_ranges(const cuda::Artifact& artifact) const;
  // Whether only the lack of a subset digest in the lock keeps it from that.
  bool lacks_digest_for_ranges(const cuda::Artifact& artifact) const;
  // With a subset digest any mirror will do, and with no lock only the one that served the
  // manifest.
  bool may_read_ranges_from(const cuda::Artifact& artifact, const std::string& url) const;
  std::optional<Sha256> locked_digest_of(const cuda::Artifact& artifact) const;
  // The name of the entry that such ranges make, given the digest of their files.
  store::EntryId id_of_ranges(const cuda::Artifact& artifact, const Sha256& files) const;
  // Lets `find_entry` find it.
  void remember_ranges(const store::EntryId& id, const cuda::Artifact& artifact) const;

 private:
  bool has_part_to_read(const cuda::Artifact& artifact) const;
  // Of the mirrors that are named.
  Strings folders_of(const cuda::Artifact& artifact) const;
  store::EntryIds ranges_read_of(const cuda::Artifact& artifact) const;
  Origins origins_for(const cuda::Artifact& artifact) const;
  bool files_match(const store::EntryId& id, Subset subset, const Sha256& expected) const;

  store::Cache cache_;
  const source::Mirrors& mirrors_;
  const cuda::Tree& tree_;
  store::EntryIds in_prefix_;
};

}  // namespace minictk::install
