#pragma once

#include "minictk/install/documents.hpp"
#include "minictk/redist/resolve.hpp"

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
  redist::Selection select(const redist::Request& request, const redist::Selection* held = nullptr);
  // The same releases from manifests read anew, if that gives other archives.
  std::optional<redist::Selection> select_again(const redist::Request& request,
                                                const redist::Selection& earlier,
                                                const redist::Selection* held);
  bool has_used_cached_manifest() const { return has_used_cached_manifest_; }

  redist::Manifest cuda_manifest(const redist::WantedRelease& wanted);
  redist::Versions releases(const std::string& product);

 private:
  Documents documents() const {
    return {sources_, refresh_ ? Documents::Reach::mirrors_only : Documents::Reach::cache_first};
  }
  std::optional<redist::Version> pinned(const std::string& name) const;
  void pin(const std::string& name, const std::string& label) const;
  redist::Selection select_cheaply(const redist::Request& request, const redist::Selection* held);
  std::optional<redist::Selection> ask_every_mirror(const redist::Request& request,
                                                    const redist::Selection* held);
  bool is_stored(const redist::Selection& selection) const;
  const redist::Manifest& find_cuda(const redist::WantedRelease& wanted,
                                    Documents& documents) const;
  std::optional<redist::Manifest> find_product(const redist::WantedProduct& wanted,
                                               const redist::Platform& platform,
                                               const redist::Version& cuda,
                                               Documents& documents) const;
  redist::Selection resolve(const redist::Request& request, const redist::Selection* held,
                            Documents documents);
  std::optional<redist::Selection> from_cached_toolkit(const redist::Request& request,
                                                       bool any_release) const;

  const Sources& sources_;
  bool refresh_;
  bool may_pin_;
  bool has_used_cached_manifest_ = false;
  // False while only cached toolkits have answered.
  bool has_resolved_ = false;
};

}  // namespace minictk::install
