#pragma once

#include "minictk/cli/wishes.hpp"
#include "minictk/install/catalog.hpp"
#include "minictk/install/installer.hpp"

namespace minictk::cli {

// From a command's options to the selection, and on to the toolkit.
class Chooser {
 public:
  explicit Chooser(const Invocation& invocation);
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;

  const install::Sources& sources() const { return sources_; }
  install::Installer& installer() { return installer_; }
  install::Catalog& catalog() { return catalog_; }
  const Wishes& wishes();
  // With the prefix and link mode of the options.
  install::Placement placement() const;

  // From the lock, where it fits.
  redist::Selection select();
  // All of one release, which is the lock's if that still fits.
  std::vector<redist::Selection> select_each(const std::vector<redist::Platform>& platforms);
  // Calls `use` with the selection. If the archives are not as the manifest says, reads that again
  // once, since NVIDIA has corrected a manifest in place.
  void with_selection(const std::function<void(const redist::Selection&)>& use);

  // The toolkit at --prefix, if there is one. Throws if it does not hold what was asked for.
  std::optional<toolkit::Toolkit> open_prefix();
  // For commands that use a toolkit: fetches if needed, but never changes an existing prefix.
  toolkit::Toolkit obtain();

 private:
  redist::Selection select(const redist::Platform& platform,
                           const std::optional<redist::Version>& release = {});
  std::string why_lock_is_stale(const redist::Platform& platform);
  const redist::Selection* held_for(const redist::Platform& platform);
  redist::Selection extended(redist::Selection selection) const;
  redist::Selection resolve(const redist::Request& request);

  const Invocation& invocation_;
  install::Sources sources_;
  install::Catalog catalog_;
  install::Installer installer_;
  std::optional<Wishes> wishes_;
  // That of the last selection, unless it was pinned whole.
  std::optional<redist::Request> request_;
};

}  // namespace minictk::cli
