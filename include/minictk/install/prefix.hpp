#pragma once

#include <memory>
#include <optional>

#include "minictk/install/place.hpp"
#include "minictk/install/prefix_entries.hpp"
#include "minictk/install/supply.hpp"

namespace minictk::install {

// A toolkit in a folder of the user's, which holds one selection after another.
//
// It has two locks. Whoever changes it has claimed it, and whoever builds on it has marked it as in
// use. A change that would disturb a build also waits until there is no such mark, and keeps new
// ones out. A command cannot be caught between the two: it either marks the prefix and only then
// looks at the stamp, or it marks the prefix before it gives up its claim. A command that needs no
// change needs no claim, so a waiting change never holds up the builds that it waits for.
class Prefix {
 public:
  Prefix(Place place, Supply& supply) : place_(std::move(place)), supply_(supply) {}

  const Path& root() const { return place_.prefix; }
  // Keeps other changes out while this object lives.
  void claim();

  // Whether --locked forbids taking its word for what it holds.
  bool is_unproved() const;
  // What it is to hold for this request: that itself, or more while builds use it. Nothing if it
  // cannot be had, and the cache must serve.
  std::optional<cuda::Selection> selection_for(const cuda::Selection& wanted) const;
  Downloads forecast(const cuda::Selection& selection) const;

  // Both give a toolkit that is marked as in use. The first gives none if the cache must serve.
  std::optional<toolkit::Toolkit> install(const cuda::Selection& wanted);
  // The caller holds the cache's lock.
  toolkit::Toolkit assemble(const cuda::Selection& selection, const store::Entries& entries);

 private:
  bool is_in_use() const;
  Trust trust_for(const cuda::Selection& selection) const;
  Supply::Recover recovery_by(PrefixEntries& own, const cuda::Selection& selection,
                              const Trust& trust) const;
  std::optional<toolkit::Toolkit> find_sound(const cuda::Selection& selection,
                                             const Trust& trust) const;

  void try_to_prove(const cuda::Selection& selection);
  std::optional<toolkit::Toolkit> use_unchanged(const cuda::Selection& selection);
  toolkit::Toolkit bring_to(const cuda::Selection& selection);
  toolkit::Toolkit change(const cuda::Selection& selection, const store::Entries& entries,
                          PrefixEntries& own);
  toolkit::Toolkit ready(toolkit::Toolkit toolkit, const Trust& trust);

  Place place_;
  Supply& supply_;
  std::optional<os::TransientLock> claim_;
  // Looking at the seal takes a call for each file.
  mutable bool is_known_sealed_ = false;
};

// Keeps the toolkit at `root`, in the cache or a prefix, from being removed or changed for another.
std::shared_ptr<os::Lock> mark_in_use(const Path& root, const store::Cache& cache,
                                      Progress& progress);

}  // namespace minictk::install
