#include "minictk/install/prefix_use.hpp"

#include <algorithm>

namespace minictk::install {

using cuda::Tree;

bool disturbs_a_build(const Tree& present, const Tree& next) {
  if (!present.is_same_release_as(next) || present.patch_glibc != next.patch_glibc) return true;
  // A tree with stubs has folders of its own, which the build's variables name.
  if (!includes(next.subset, present.subset) || present.has_stubs() != next.has_stubs())
    return true;
  return std::ranges::any_of(present.artifacts, [&](const cuda::Artifact& artifact) {
    const auto* kept = next.find(artifact.label());
    return kept == nullptr || kept->sha256 != artifact.sha256 ||
           (artifact.keeps_library && !kept->keeps_library);
  });
}

std::optional<Tree> grown_to_serve(const Tree& present, Tree wanted) {
  if (present.is_beside_torch != wanted.is_beside_torch) return std::nullopt;
  if (includes(present.subset, wanted.subset)) wanted.subset = present.subset;
  auto grown = wanted.extended_by(present);
  if (disturbs_a_build(present, grown)) return std::nullopt;
  return grown;
}

}  // namespace minictk::install
