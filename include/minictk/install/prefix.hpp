#pragma once

#include <optional>

#include "minictk/install/place.hpp"
#include "minictk/install/prefix_entries.hpp"
#include "minictk/install/supply.hpp"
#include "minictk/install/use_marks.hpp"

namespace minictk::install {

// A toolkit in a folder of the user's, which holds one tree after another.
//
// Whoever changes it has claimed it, and whoever builds on it has marked it as in use. A change
// that would disturb a build also waits until there is no such mark, and keeps new ones out. A
// command cannot be caught between the two: it either marks the prefix and only then looks at the
// stamp, or it marks the prefix before it gives up its claim.
//
// A waiting change must not hold up the builds that it waits for, which may start minictk again. So
// a command that needs no change takes no claim, and a change to a project's prefix gives up its
// claim while it waits.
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
  std::optional<cuda::Tree> tree_for(const cuda::Tree& wanted) const;
  Downloads forecast(const cuda::Tree& tree) const;

  // Both give a toolkit that is marked as in use. The first gives none if the cache must serve.
  std::optional<toolkit::Toolkit> install(const cuda::Tree& wanted);
  // The caller holds the cache's lock.
  toolkit::Toolkit assemble(const cuda::Tree& tree, const store::Entries& entries);

 private:
  enum class IfInUse : std::uint8_t { give_up, wait };

  UseMarks marks() const { return {root(), place_.kind, supply_.cache(), supply_.progress()}; }
  bool would_disturb(const cuda::Tree& tree) const;
  bool would_wait(const cuda::Tree& tree) const;
  Trust trust_for(const cuda::Tree& tree) const;
  Supply::Recover recovery_by(PrefixEntries& own, const cuda::Tree& tree, const Trust& trust) const;
  std::optional<toolkit::Toolkit> find_sound(const cuda::Tree& tree, const Trust& trust) const;

  void try_to_prove(const cuda::Tree& tree);
  std::optional<toolkit::Toolkit> use_unchanged(const cuda::Tree& tree);
  // The caller has claimed it, as for `change`.
  std::optional<toolkit::Toolkit> bring_to(const cuda::Tree& tree, IfInUse if_in_use);
  // The caller also keeps out the builds that this would disturb.
  toolkit::Toolkit change(const cuda::Tree& tree, const store::Entries& entries,
                          PrefixEntries& own);
  toolkit::Toolkit ready(toolkit::Toolkit toolkit, const Trust& trust);

  Place place_;
  Supply& supply_;
  std::optional<os::TransientLock> claim_;
  // Looking at the seal takes a call for each file.
  mutable bool is_known_sealed_ = false;
};

}  // namespace minictk::install
