#pragma once

#include "minictk/install/sources.hpp"
#include "minictk/store/entry.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {

struct Placement {
  // Otherwise in the cache.
  std::optional<Path> prefix = {};
  bool copy = false;
  // Otherwise a stamp and a few probes vouch for a tree.
  bool check_every_file = false;
  bool reinstall = false;
};

// Makes a selection's toolkit exist, doing only what is not done yet.
class Installer {
 public:
  explicit Installer(const Sources& sources) : sources_(sources) {}

  Path root_for(const cuda::Selection& selection, const Placement& placement) const;
  // Throws if no toolkit may be put there. Changes nothing.
  void check_placement(const Placement& placement) const;
  // The labels of the artifacts that `install` would download.
  Strings plan_downloads(const cuda::Selection& selection, const Placement& placement) const;

  toolkit::Toolkit install(const cuda::Selection& selection, const Placement& placement);
  toolkit::Toolkit restore(const Path& bundle, const Placement& placement) const;
  void pack(const cuda::Selection& selection, const Path& bundle);

  // The labels of those that this object has downloaded.
  const Strings& downloaded() const { return downloaded_; }

 private:
  std::optional<toolkit::Toolkit> find_sound(const cuda::Selection& selection,
                                             const Placement& placement) const;
  std::optional<store::Entry> find_entry(const cuda::Selection& selection,
                                         const cuda::Artifact& artifact) const;
  store::Entries gather(const cuda::Selection& selection, bool reinstall);
  void heal_store(const toolkit::Toolkit& toolkit);
  toolkit::Toolkit build(const cuda::Selection& selection, const store::Entries& entries,
                         const Placement& placement) const;

  const Sources& sources_;
  Strings downloaded_;
  bool has_loaded_shared_ = false;
};

// Held shared while a command runs on a cached toolkit, which keeps prune away from it.
Path use_lock_path(const store::Cache& cache, const std::string& key);

}  // namespace minictk::install
