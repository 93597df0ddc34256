#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/source/conda/channel.hpp"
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
  // Of conda-forge, whose packages for these platforms are read as manifests.
  Index(const Mirrors& mirrors, store::Cache cache, conda::Channel& channel,
        std::vector<cuda::Platform> platforms);

  cuda::SourceName source() const {
    return channel_ != nullptr ? cuda::SourceName::conda : cuda::SourceName::nvidia;
  }
  // For a message.
  std::string place_of(const std::string& product) const;
  Error no_release_of(const std::string& product) const;
  // A mirror may have no listing, or an old one. A channel's is whole.
  bool lists_everything() const { return channel_ != nullptr; }
  // Throws only if it lists everything. A mirror may have a release that its listing lacks.
  void refuse_unlisted_release(const cuda::WantedRelease& wanted,
                               const cuda::Versions& listed) const;
  // A channel may lack a release's build for one CUDA, and have that of an older release.
  bool has_every_build() const { return channel_ == nullptr; }
  bool is_within_reach() const;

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
  // The same for a fact that holds for all of this source's mirrors.
  std::string source_memo(const std::string& name) const {
    return channel_ != nullptr ? memo(name) : name;
  }

 private:
  std::string platform_names() const;
  Strings all_buckets() const;
  bool is_ours_unsorted(const std::string& product, const cuda::Version& release) const;
  std::optional<cuda::Manifest> cached(const std::string& bucket, const std::string& product,
                                       const cuda::Version& release) const;
  std::optional<cuda::Manifest> ask_for_manifest(const std::string& product,
                                                 const cuda::Version& release, bool asks_all) const;
  cuda::Versions ask_for_releases(const std::string& product, const Filter& wanted) const;

  const Mirrors& mirrors_;
  store::Cache cache_;
  std::string addresses_;
  std::string bucket_;
  conda::Channel* channel_ = nullptr;
  std::vector<cuda::Platform> platforms_;
};

}  // namespace minictk::source
