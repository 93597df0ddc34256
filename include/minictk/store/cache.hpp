#pragma once

#include <array>
#include <optional>
#include <string>

#include "minictk/base/progress.hpp"
#include "minictk/os/lock.hpp"

namespace minictk::store {

// Where everything lies. Each folder's name carries the version of its format.
class Cache {
 public:
  explicit Cache(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path store() const { return root_ / "store-v1"; }
  Path toolkits() const { return root_ / "toolkits-v1"; }
  Path downloads() const { return root_ / "downloads-v1"; }
  // Where micromamba keeps its index, and the packages that are on their way to the store.
  Path conda_downloads() const { return downloads() / "conda"; }
  Path staging() const { return root_ / "staging-v1"; }
  Path metadata() const { return root_ / "metadata-v1"; }
  // The user's files from toolkits that were removed. Nothing is ever removed here.
  Path rescued() const { return root_ / "rescued-v1"; }
  // Nor here, where a shell's LD_AUDIT leads.
  Path hooks() const { return root_ / "hooks-v1"; }
  // Makes the file of that name there have these bytes. Nothing if it cannot be written.
  std::optional<Path> put_among_hooks(const std::string& name, std::string_view bytes,
                                      bool executable = false) const;
  Path lock(const std::string& name) const { return root_ / "locks-v1" / name; }
  // Held while a command uses a cached toolkit, which keeps prune away from it.
  Path use_lock(const std::string& key) const { return lock(key + ".use"); }

  // Whether minictk has ever written here.
  bool is_ours() const;
  // Makes the folders for writing.
  void prepare() const;
  // Whoever reads the store or stages anything holds this shared; only prune holds it alone.
  os::Lock lock_whole(os::Lock::Mode mode, Progress& progress) const;
  // Removes what killed processes staged under `name`. The caller holds that name's lock.
  void sweep_staging(const std::string& name) const;

  // The folders of memos, which `cache clean` removes. A memo that cannot be kept or read is only
  // a miss. "prefixes" is not listed: its memos describe folders outside the cache.
  static constexpr std::array memo_folders = {
      "bundles", "compilers", "kept", "listings",   "manifests", "ranges",
      "mirrors", "origins",   "pins", "self-tests", "conda",     "binaries",
      "drivers", "remarks",   "runs", "guards",     "sources"};
  // A name in one of those folders, for a subject that is no file name.
  static std::string memo_for(std::string_view folder, std::string_view subject);
  std::optional<std::string> recall(const std::string& name) const;
  void remember(const std::string& name, std::string_view text) const;
  // Not if its date lies ahead, as it does after a clock that was wrong.
  bool was_remembered_today(const std::string& name) const;

 private:
  Path root_;
};

}  // namespace minictk::store
