#pragma once

#include "minictk/cuda/selection.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::install {

// What a lock pins: a SHA-256 over the type, path and bytes or target of each member of the subset.
Sha256 kept_files_digest(const Path& files, const Members& members, Subset subset);

// Which entries may serve a selection. A verified one always does. Under a lock a part of an
// archive must match its pin, and so must a bundle, if there is a pin. With no lock a link-only
// toolkit also takes what the origin of the manifest sent.
class Trust {
 public:
  // `in_prefix` are the entries of the prefix that is being changed, which its owner has accepted.
  Trust(store::Cache cache, const cuda::Selection& selection, store::EntryIds in_prefix = {})
      : cache_(std::move(cache)), selection_(selection), in_prefix_(std::move(in_prefix)) {}

  bool accepts(const store::EntryId& id, const cuda::Artifact& artifact) const;
  // One for each artifact.
  bool accepts_all(const store::EntryIds& ids) const;
  std::optional<store::Entry> find_entry(const cuda::Artifact& artifact) const;

  // What would vouch for ranges from `url`; nothing if the archive must be read whole.
  std::optional<store::Proof> proof_of_ranges(const cuda::Artifact& artifact,
                                              const std::string& url) const;
  bool may_read_ranges(const cuda::Artifact& artifact) const;
  std::optional<Sha256> pin_of(const cuda::Artifact& artifact) const;
  // Lets `find_entry` find it, for this artifact's origin alone.
  void remember_ranges(const store::EntryId& id, const cuda::Artifact& artifact) const;

 private:
  bool bundle_matches(const store::EntryId& id, Subset subset, const Sha256& pin) const;

  store::Cache cache_;
  const cuda::Selection& selection_;
  store::EntryIds in_prefix_;
};

}  // namespace minictk::install
