#pragma once

#include "minictk/cli/wishes.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/source/catalog.hpp"

namespace minictk::cli {

// From a command's options to the selection, and on to the toolkit.
class Chooser {
 public:
  explicit Chooser(const Invocation& invocation, bool check_every_file = false);
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;

  const source::Mirrors& mirrors() const { return mirrors_; }
  install::Installer& installer() { return installer_; }
  source::Catalog& catalog() { return catalog_; }
  const Wishes& wishes();

  // From the lock, where it fits.
  cuda::Selection select();
  // All of one release, which is the lock's if that still fits.
  std::vector<cuda::Selection> select_each(const std::vector<cuda::Platform>& platforms);
  // Calls `use` with the selection. If the archives are not as the manifest says, reads that again
  // once, since NVIDIA has corrected a manifest in place.
  void with_selection(const std::function<void(const cuda::Selection&)>& use);

  // The toolkit at --prefix, if there is one. Throws if it does not hold what was asked for.
  std::optional<toolkit::Toolkit> open_prefix();
  // For commands that use a toolkit: fetches if needed, but never changes an existing prefix.
  toolkit::Toolkit obtain();

 private:
  cuda::Selection select(const cuda::Platform& platform,
                         const std::optional<cuda::Version>& release = {});
  std::string why_lock_is_stale(const cuda::Platform& platform);
  const cuda::Selection* held_for(const cuda::Platform& platform);
  cuda::Selection extended(cuda::Selection selection) const;
  cuda::Selection resolve(const cuda::Request& request);

  const Invocation& invocation_;
  source::Mirrors mirrors_;
  source::Catalog catalog_;
  install::Installer installer_;
  std::optional<Wishes> wishes_;
  // That of the last selection, unless it was pinned whole.
  std::optional<cuda::Request> request_;
};

}  // namespace minictk::cli
