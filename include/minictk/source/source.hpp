#pragma once

#include <functional>
#include <optional>
#include <string>

#include "minictk/base/error.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"

namespace minictk::source {

// Says which releases there are, and what is in each. It keeps nothing: `Index` does that.
class Source {
 public:
  using Filter = std::function<bool(const cuda::Version&)>;

  // Where the cache keeps what it has said. Each is a folder of memos, and ends in a slash.
  struct Folders {
    std::string own;
    // For what holds for all of its mirrors.
    std::string shared;
    // Its subfolders are those of its other mirrors; empty if it has one folder for all.
    std::string of_other_mirrors = {};
  };

  virtual ~Source() = default;

  virtual const cuda::SourceRow& row() const = 0;
  virtual Folders folders() const = 0;
  // Changes whenever other places would be asked.
  virtual std::string identity() const = 0;
  virtual bool has_several_places() const = 0;
  virtual bool is_within_reach() const = 0;

  // Newest first; empty if there is no listing. Goes on to the next place until one has a release
  // that is `wanted`.
  virtual cuda::Versions releases(const std::string& product, const Filter& wanted) const = 0;
  // Nothing if it has no such release. With `asks_all`, the manifests of all its places are joined.
  virtual std::optional<cuda::Manifest> manifest(const std::string& product,
                                                 const cuda::Version& release,
                                                 bool asks_all) const = 0;

  // For messages.
  virtual std::string place_of(const std::string& product) const = 0;
  virtual Error no_release_of(const std::string& product) const = 0;
  virtual Error no_such_cuda(const cuda::WantedRelease& wanted,
                             const cuda::Versions& offered) const = 0;
};

}  // namespace minictk::source
