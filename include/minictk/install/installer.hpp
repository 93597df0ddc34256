#pragma once

#include <optional>

#include "minictk/install/place.hpp"
#include "minictk/install/prefix.hpp"
#include "minictk/install/supply.hpp"

namespace minictk::install {

// What `Installer::install` would do.
struct Forecast {
  Path root;
  cuda::Tree tree;
  // At most.
  Downloads downloads;
};

// Makes a tree's toolkit exist in a place, doing only what is not done yet.
//
// Locks are taken in one order, so no two runs wait for each other: the prefix, the cache as a
// whole, then an archive or a key.
class Installer {
 public:
  // Throws if no toolkit may be put there.
  Installer(const Place& place, Supply supply);
  Installer(const Installer&) = delete;
  Installer& operator=(const Installer&) = delete;

  // Whoever builds a tree on what a prefix holds calls this before reading that.
  void claim_prefix();
  // Whether --locked forbids using the prefix as it is, until `install` has looked at it.
  bool is_prefix_unproved() const { return prefix_ && prefix_->is_unproved(); }
  Forecast forecast(const cuda::Tree& tree) const;

  // The toolkit that these give is marked as in use. `libraries` arrive in one that is on demand.
  toolkit::Toolkit install(const cuda::Tree& tree, const cuda::Trees& libraries = {});
  toolkit::Toolkit restore(const Path& bundle);

  const Downloads& downloaded() const { return supply_.downloaded(); }

 private:
  toolkit::Toolkit::Locks mark_cached(const Path& root) const;

  Supply supply_;
  std::optional<Prefix> prefix_;
};

// `in_prefix` are the entries of the prefix that holds the tree, if one does.
void pack(const cuda::Tree& tree, const store::EntryIds& in_prefix, const cuda::Trees& tools,
          const Path& file, Supply supply);

}  // namespace minictk::install
