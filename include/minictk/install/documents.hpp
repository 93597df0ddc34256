#pragma once

#include <functional>
#include <map>

#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/install/sources.hpp"

namespace minictk::install {

// Manifests and directory listings, from the cache or the mirrors. The cache does not tell mirrors
// apart, so that a toolkit stays the same one when its mirror is gone.
class Documents {
 public:
  enum class Reach : std::uint8_t {
    cache_only,
    cache_first,
    mirrors_only,
    // Joins their manifests, since one that `minictk mirror` wrote lists only part of a release.
    every_mirror,
  };
  // What `cache_only` throws in place of making a request.
  struct NotCached : std::exception {};

  Documents(const Sources& sources, Reach reach) : sources_(sources), reach_(reach) {}

  const cuda::Manifest& manifest(const std::string& product, const cuda::Version& release);
  // Nothing if no mirror has it.
  const cuda::Manifest* manifest_if_present(const std::string& product,
                                            const cuda::Version& release);
  // Newest first; empty if no mirror has a listing. Goes on to the next mirror, and past a listing
  // that the cache has had for less than a day, until one has a release that is `wanted`.
  cuda::Versions releases(const std::string& product, bool accept_recent,
                          const std::function<bool(const cuda::Version&)>& wanted);

  // Whether the cached manifest is all that these very mirrors had to say.
  bool has_heard_all(const cuda::Version& cuda) const;
  bool may_use_cache() const { return reach_ == Reach::cache_only || reach_ == Reach::cache_first; }
  bool has_used_cache() const { return has_used_cache_; }

 private:
  cuda::Manifest ask_for_manifest(const std::string& product, const cuda::Version& release) const;
  std::optional<cuda::Manifest> cached_manifest(const std::string& product,
                                                const cuda::Version& release) const;
  cuda::Versions ask_for_releases(const std::string& product,
                                  const std::function<bool(const cuda::Version&)>& wanted) const;

  const Sources& sources_;
  Reach reach_;
  bool has_used_cache_ = false;
  std::map<std::string, cuda::Manifest> manifests_;
};

}  // namespace minictk::install
