#pragma once

#include "minictk/cuda/resolve.hpp"
#include "minictk/install/documents.hpp"

namespace minictk::install {

// Turns a request into a selection, asking the mirrors as little as it can.
//
// A partial version is pinned in the cache to what it first meant, so that a root never moves under
// a configured build.
class Catalog {
 public:
  enum class Freshness : std::uint8_t {
    cached,
    // For one project's lock, which must not move other projects' roots.
    fresh,
    fresh_and_pinned,
  };

  Catalog(const Sources& sources, Freshness freshness)
      : sources_(sources),
        refresh_(freshness != Freshness::cached),
        may_pin_(freshness != Freshness::fresh) {}

  // What `held` has of the answer is kept as it is there.
  cuda::Selection select(const cuda::Request& request, const cuda::Selection* held = nullptr);
  // The same releases from manifests read anew, if that gives other archives.
  std::optional<cuda::Selection> select_again(const cuda::Request& request,
                                              const cuda::Selection& earlier,
                                              const cuda::Selection* held);
  bool has_used_cached_manifest() const { return has_used_cached_manifest_; }

  cuda::Manifest cuda_manifest(const cuda::WantedRelease& wanted);
  cuda::Versions releases(const std::string& product);

 private:
  Documents documents() const {
    return {sources_, refresh_ ? Documents::Reach::mirrors_only : Documents::Reach::cache_first};
  }
  std::optional<cuda::Version> pinned(const std::string& name) const;
  void pin(const std::string& name, const std::string& label) const;
  cuda::Selection select_cheaply(const cuda::Request& request, const cuda::Selection* held);
  std::optional<cuda::Selection> ask_every_mirror(const cuda::Request& request,
                                                  const cuda::Selection* held);
  bool is_stored(const cuda::Selection& selection) const;
  const cuda::Manifest& find_cuda(const cuda::WantedRelease& wanted, Documents& documents) const;
  std::optional<cuda::Manifest> find_product(const cuda::WantedProduct& wanted,
                                             const cuda::Platform& platform,
                                             const cuda::Version& cuda, Documents& documents) const;
  cuda::Selection resolve(const cuda::Request& request, const cuda::Selection* held,
                          Documents documents);
  std::optional<cuda::Selection> from_cached_toolkit(const cuda::Request& request,
                                                     bool any_release) const;

  const Sources& sources_;
  bool refresh_;
  bool may_pin_;
  bool has_used_cached_manifest_ = false;
  // False while only cached toolkits have answered.
  bool has_resolved_ = false;
};

}  // namespace minictk::install
