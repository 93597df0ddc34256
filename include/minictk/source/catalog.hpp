#pragma once

#include "minictk/cuda/resolve.hpp"
#include "minictk/source/index.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::source {

// Finds the manifests that a request means, asking the mirrors as little as it can.
//
// The cache remembers what a partial version first meant, so that a root never moves under
// a configured build.
class Catalog {
 public:
  enum class Freshness : std::uint8_t {
    cached,
    // For one project's lock, which must not move other projects' roots.
    fresh,
    fresh_and_remembered,
  };

  Catalog(const Mirrors& mirrors, store::Cache cache, Index index, Freshness freshness)
      : mirrors_(mirrors),
        cache_(std::move(cache)),
        index_(std::move(index)),
        freshness_(freshness) {}

  // From these mirrors' own manifests. What `pins` has of the answer is kept as it is there.
  cuda::Tree select(const cuda::Request& request, const cuda::Tree* pins) const;
  // The same from the cache alone, of whatever origin.
  std::optional<cuda::Tree> recall(const cuda::Request& request, const cuda::Tree* pins) const;
  // From now on passes over the product's release that has this archive, unless it is pinned. False
  // if it is no archive that another release's could be taken for.
  bool rule_out(const std::vector<cuda::Tree>& trees, const Sha256& archive) const;
  // Reads its manifests anew, if they can be had.
  void read_again(const cuda::Tree& tree) const;

  cuda::Manifest cuda_manifest(const cuda::WantedRelease& wanted) const {
    return find_cuda(wanted, usual_reach());
  }
  cuda::Versions releases(const std::string& product) const;

  // Whether those two would ask nobody.
  bool knows_manifest(const cuda::WantedRelease& wanted) const;
  bool knows_releases(const std::string& product) const {
    return may_use_cache() && !index_.recent_releases(product).empty();
  }

  bool may_use_cache() const { return freshness_ == Freshness::cached; }
  bool is_within_reach() const { return index_.source().is_within_reach(); }
  // What `wanted` means, if that is known without asking.
  std::optional<cuda::Version> settled(const cuda::WantedRelease& wanted) const;
  void settle(const cuda::WantedRelease& wanted, const cuda::Version& release) const;

 private:
  Reach usual_reach() const { return may_use_cache() ? Reach::cache_first : Reach::mirrors_only; }
  std::optional<cuda::Version> remembered_release(const std::string& name) const;
  void remember_release(const std::string& name, const std::string& label) const;
  bool has_stated_size(const cuda::Manifest& manifest, const cuda::ArchiveInfo& info) const;
  cuda::Manifest find_cuda(const cuda::WantedRelease& wanted, Reach reach) const;
  std::optional<cuda::Manifest> find_product(const cuda::WantedProduct& wanted,
                                             const cuda::Platform& platform,
                                             const cuda::Version& cuda, Reach reach) const;
  cuda::Resolution from_manifests(const cuda::Request& request, const cuda::Tree* pins,
                                  Reach reach) const;

  const Mirrors& mirrors_;
  store::Cache cache_;
  Index index_;
  Freshness freshness_;
  mutable Strings ruled_out_;
};

}  // namespace minictk::source
