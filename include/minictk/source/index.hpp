#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/source/mirrors.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::source {

enum class Reach : std::uint8_t {
  cache_first,
  mirrors_only,
  // Joins their manifests, since one that `minictk mirror` wrote lists only part of a release.
  every_mirror,
};

// Manifests and directory listings. They are cached by origin, the list of the mirrors' addresses:
// two mirrors may publish different archives under one release's name.
class Index {
 public:
  using Filter = std::function<bool(const cuda::Version&)>;

  Index(const Mirrors& mirrors, store::Cache cache);

  // Nothing if no mirror has it.
  std::optional<cuda::Manifest> manifest(const std::string& product, const cuda::Version& release,
                                         Reach reach) const;
  // Newest first; empty if no mirror has a listing. Goes on to the next mirror until one has a
  // release that is `wanted`.
  cuda::Versions releases(const std::string& product, const Filter& wanted, Reach reach) const;

  // The rest asks no mirror. This origin's manifest, else any other's.
  std::optional<cuda::Manifest> recall_manifest(const std::string& product,
                                                const cuda::Version& release) const;
  // Empty unless they were listed within the last day.
  cuda::Versions recent_releases(const std::string& product) const;
  // Whether the cached manifest is all that these mirrors had to say.
  bool has_heard_all(const cuda::Version& cuda) const;
  // The name under which the cache keeps a fact of this origin.
  std::string memo(const std::string& name) const { return bucket_ + name; }

 private:
  Strings all_buckets() const;
  bool is_ours_unsorted(const std::string& product, const cuda::Version& release) const;
  std::optional<cuda::Manifest> cached(const std::string& bucket, const std::string& product,
                                       const cuda::Version& release) const;
  cuda::Versions ask_for_releases(const std::string& product, const Filter& wanted) const;

  const Mirrors& mirrors_;
  store::Cache cache_;
  std::string addresses_;
  std::string bucket_;
};

}  // namespace minictk::source
