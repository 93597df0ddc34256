#pragma once

#include <memory>

#include "minictk/base/progress.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/source/source.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source {

enum class Reach : std::uint8_t {
  cache_first,
  mirrors_only,
  // Joins their manifests, since one that `minictk mirror` wrote lists only part of a release.
  every_mirror,
};

// A source's manifests and listings, through the cache.
class Index {
 public:
  using Filter = Source::Filter;

  Index(std::unique_ptr<const Source> source, store::Cache cache, Progress& progress)
      : source_(std::move(source)),
        folders_(source_->folders()),
        cache_(std::move(cache)),
        progress_(progress) {}

  const Source& source() const { return *source_; }

  // Nothing if no mirror has it.
  std::optional<cuda::Manifest> manifest(const std::string& product, const cuda::Version& release,
                                         Reach reach) const;
  // As the source gives them, or else as they were seen earlier.
  cuda::Versions releases(const std::string& product, const Filter& wanted, Reach reach) const;

  // The rest asks no mirror. This origin's manifest, else any other's.
  std::optional<cuda::Manifest> recall_manifest(const std::string& product,
                                                const cuda::Version& release) const;
  // Empty unless they were listed within the last day.
  cuda::Versions recent_releases(const std::string& product) const;
  // Whether the cached manifest is all that these mirrors had to say.
  bool has_heard_all(const cuda::Version& cuda) const;
  // The name under which the cache keeps a fact of this origin.
  std::string memo(const std::string& name) const { return folders_.own + name; }
  // The same for a fact that holds for all of this source's mirrors.
  std::string source_memo(const std::string& name) const { return folders_.shared + name; }

 private:
  Strings all_folders() const;
  std::optional<cuda::Manifest> cached(const std::string& folder, const std::string& product,
                                       const cuda::Version& release) const;

  std::unique_ptr<const Source> source_;
  Source::Folders folders_;
  store::Cache cache_;
  Progress& progress_;
};

}  // namespace minictk::source
