#pragma once

#include "minictk/install/shared_cache.hpp"
#include "minictk/install/trust.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {

// Bytes, by the artifact's label.
using Downloads = std::map<std::string, std::uint64_t>;

// Makes a selection's toolkit exist, doing only what is not done yet.
//
// Locks are taken in one order, so no two runs wait for each other: the prefix, the cache as a
// whole, then an archive or a key.
class Installer {
 public:
  struct Options {
    // Otherwise in the cache.
    std::optional<Path> prefix = {};
    // The project file names that prefix.
    bool is_projects = false;
    bool copy = false;
    // Otherwise a stamp and a few probes vouch for a tree.
    bool check_every_file = false;
    bool reinstall = false;
    // Otherwise the cores that this process may use.
    std::optional<unsigned> jobs = {};
    // For the commands that use a prefix from which something is to be taken.
    std::chrono::seconds timeout{30};
  };

  Installer(const source::Mirrors& mirrors, store::Cache cache, std::optional<SharedCache> shared,
            Options options)
      : mirrors_(mirrors),
        progress_(mirrors.progress()),
        cache_(std::move(cache)),
        shared_(std::move(shared)),
        options_(std::move(options)) {}

  // Throws if no toolkit may be put there. Changes nothing.
  void check_place() const;
  // The same, and keeps other runs out of a prefix while this object lives. Whoever builds on what
  // the prefix holds calls it before reading that.
  void claim_place();

  Path root_for(const cuda::Selection& selection) const;
  // What `install` would download at most.
  Downloads plan_downloads(const cuda::Selection& selection) const;

  // To be had before a toolkit is looked at, and kept for as long as it is used.
  std::shared_ptr<os::Lock> hold(const Path& root) const;
  // The toolkit that it gives is held.
  toolkit::Toolkit install(const cuda::Selection& selection);
  toolkit::Toolkit restore(const Path& bundle);
  void pack(const cuda::Selection& selection, const Path& bundle);

  // What this object has downloaded.
  const Downloads& downloaded() const { return downloaded_; }

 private:
  unsigned threads() const;
  std::optional<toolkit::Toolkit> find_sound(const cuda::Selection& selection) const;
  Trust trust_for(const cuda::Selection& selection) const;
  std::optional<store::Entries> load_shared(const cuda::Selection& selection);
  store::Entries gather(const cuda::Selection& selection);
  void update_layout(toolkit::Toolkit& toolkit);
  toolkit::Toolkit make_exist(const cuda::Selection& selection);
  void hide_from_git() const;
  void heal_store(const toolkit::Toolkit& toolkit);
  toolkit::Toolkit build(const cuda::Selection& selection, const store::Entries& entries,
                         const Options& options) const;

  const source::Mirrors& mirrors_;
  Progress& progress_;
  store::Cache cache_;
  std::optional<SharedCache> shared_;
  Options options_;
  std::optional<os::TransientLock> prefix_lock_;
  Downloads downloaded_;
};

}  // namespace minictk::install
