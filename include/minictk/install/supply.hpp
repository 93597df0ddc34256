#pragma once

#include <functional>
#include <map>
#include <optional>

#include "minictk/install/options.hpp"
#include "minictk/install/pipeline.hpp"
#include "minictk/install/shared_cache.hpp"
#include "minictk/install/trust.hpp"
#include "minictk/source/conda/channel.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {

// Bytes, by the artifact's label.
using Downloads = std::map<std::string, std::uint64_t>;

// Gets an entry for each artifact of a tree, from the first of these that has it: the store,
// this machine's own files, the shared cache, the source.
class Supply {
 public:
  // One more place on this machine to take an entry from.
  using Recover = std::function<std::optional<store::Entry>(const cuda::Artifact&)>;

  Supply(const source::Mirrors& mirrors, source::conda::Channel& channel, store::Cache cache,
         std::optional<SharedCache> shared, Options options)
      : mirrors_(mirrors),
        channel_(channel),
        cache_(std::move(cache)),
        shared_(std::move(shared)),
        options_(options) {}

  const store::Cache& cache() const { return cache_; }
  const Options& options() const { return options_; }
  Progress& progress() const { return mirrors_.progress(); }
  Trust trust(const cuda::Tree& tree, store::EntryIds in_prefix = {}) const {
    return {cache_, mirrors_, tree, std::move(in_prefix)};
  }
  // Keeps `cache prune` away. The caller of `get_entries` or `share` holds it.
  os::Lock lock_cache() const { return cache_.lock_whole(os::Lock::Mode::shared, progress()); }

  // What `get_entries` would download at most.
  Downloads forecast(const cuda::Tree& tree, const Trust& trust, const Recover& recover = {}) const;
  store::Entries get_entries(const cuda::Tree& tree, const Trust& trust,
                             const Recover& recover = {});
  // What this object has downloaded.
  const Downloads& downloaded() const { return downloaded_; }

  // The best that the store has for this toolkit's artifacts; nothing if it lacks one.
  std::optional<store::Entries> find_stored(const toolkit::Toolkit& toolkit,
                                            const Trust& trust) const;
  // Replaces the damaged entries of a sound tree. A failure is only a warning.
  void repair_store(const toolkit::Toolkit& toolkit, const Trust& trust);
  // Writes them to the shared cache, unless they came from a bundle.
  void share(const cuda::Tree& tree, const store::Entries& entries);

 private:
  std::optional<store::Entry> find_here(const cuda::Artifact& artifact, const Trust& trust,
                                        const Recover& recover) const;
  std::optional<store::Entries> load_shared(const cuda::Tree& tree, const Trust& trust);
  std::vector<Unpacked> download(const cuda::Tree& tree, const std::vector<cuda::Artifact>& missing,
                                 const Trust& trust);
  void announce(const cuda::Tree& tree, const std::vector<cuda::Artifact>& missing,
                const Trust& trust) const;

  const source::Mirrors& mirrors_;
  source::conda::Channel& channel_;
  store::Cache cache_;
  std::optional<SharedCache> shared_;
  Options options_;
  Downloads downloaded_;
};

}  // namespace minictk::install
