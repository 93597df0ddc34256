#include "minictk/cuda/stated_versions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"

namespace minictk::cuda {
namespace {

const Artifact* artifact_of(const std::string& name, const Tree& tree) {
  const auto product = WantedProduct::parse(name);
  const auto carrier = shipped_in(stem_of(name), tree.version, tree.platform, tree.source);
  const auto found = std::ranges::find_if(tree.artifacts, [&](const Artifact& artifact) {
    return product ? artifact.product == product->product->name()
                   : stem_of(artifact.name) == carrier;
  });
  return found == tree.artifacts.end() ? nullptr : &*found;
}

// `own` is the version of the artifact that was taken for this name.
bool is_met(const std::string& name, const std::optional<Version>& own, const Version& cuda) {
  // That has chosen the product's release, whose label may name a CUDA too.
  if (contains(name, "@")) return true;
  const auto package = PackageName::parse(name);
  const auto allows = [&](const Version& version) {
    return std::ranges::all_of(package.bounds,
                               [&](const auto& bound) { return bound.allows(version); });
  };
  if (package.has_unreadable_version || !cuda.begins_with(package.cuda)) return false;
  if (own && allows(*own)) return true;
  // A product's exact version has chosen its release.
  if (WantedProduct::parse(name)) return package.exact() || !own;
  // conda gives a component the version of its release too.
  return allows(cuda);
}

}  // namespace

std::optional<Version> release_stated_in(const Strings& names) {
  for (const auto& name : names) {
    const auto package = PackageName::parse(name);
    const auto stem = stem_of(name);
    if (package.exact() && (stem == "version" || !group_members(stem).empty()))
      return package.exact();
    if (package.cuda.size() > 0) return package.cuda;
  }
  return std::nullopt;
}

Strings versions_unmet(const Strings& names, const Tree& tree) {
  Strings unmet;
  for (const auto& name : names) {
    const auto* artifact = artifact_of(name, tree);
    const auto own = artifact != nullptr ? Version::parse(artifact->version) : std::nullopt;
    if (is_met(name, own, tree.version)) continue;
    unmet.push_back(fmt::format("{} names another version than the one taken, which is {}CUDA {}",
                                in_quotes(name), own ? own->label() + " for " : "",
                                tree.version.label()));
  }
  return unmet;
}

}  // namespace minictk::cuda
