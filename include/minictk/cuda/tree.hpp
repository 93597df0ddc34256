#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "minictk/base/subset.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/tree_kind.hpp"

namespace minictk::cuda {

// A toolkit or a tool, named by its artifacts. It is the dry run, a lock's entry, a folder's stamp,
// a bundle's table of contents and, hashed, the key.
struct Tree {
  TreeKind kind = TreeKind::cuda;
  // An empty tree has at most a major.
  Version version;
  Platform platform;
  std::optional<Platform> target = {};
  SourceName source = SourceName::nvidia;
  Subset subset = Subset::all;
  bool patch_glibc = true;
  // Its programs run on the libraries that torch loads, so it puts none before the loader.
  bool is_beside_torch = false;
  // A link-only toolkit, whose real libraries arrive when a program first loads them.
  bool is_on_demand = false;
  // The stems of those that may. They are no part of the key.
  Strings offers = {};
  // Sorted by label.
  std::vector<Artifact> artifacts = {};
  // What was looked for and is not in the release. With it, a tree can tell without the
  // manifest whether it is the whole answer to a request.
  Strings absent = {};
  // Needs that minictk learned of after this tree was stored, each with the component or group
  // that has it. The tree still answers its request without them.
  std::set<std::pair<std::string, std::string>> later_needs = {};
  // Then its names and versions are only what a lock says of those files, so it answers no other
  // project's request. It is no part of the key or of `to_json`.
  bool is_from_lock = false;

  // Null for a toolkit.
  const ToolRow* tool() const;
  std::string key() const;
  bool is_slim() const { return subset == Subset::slim; }
  bool has_stubs() const { return row_of(subset).has_stubs; }
  bool is_for_builds() const { return row_of(subset).is_for_builds; }
  // Otherwise the real libraries are at hand, or will be.
  bool has_only_stubs() const { return has_stubs() && !is_beside_torch && !is_on_demand; }
  // As "slim" or "on demand". Empty for a whole toolkit.
  std::string extent() const;
  // What is kept of that artifact.
  Subset subset_of(const Artifact& artifact) const;
  // The same before `wider_subset_for`. Locks pin this much, and a stored entry that has this much
  // serves.
  Subset least_subset_of(const Artifact& artifact) const;
  std::uint64_t max_download_size_of(const Artifact& artifact) const;
  const Artifact* find(const std::string& label) const;
  // Whether the build machine's side has this component, in whatever archive the release keeps it.
  bool has(const std::string& stem) const;
  // Also for the same platforms, and from the same source.
  bool is_same_release_as(const Tree& other) const;
  // Adds the artifacts of `other`, if both are of the same release.
  [[nodiscard]] Tree extended_by(const Tree& other) const;
  // A manifest of these artifacts alone.
  Manifest manifest_of(const std::string& product) const;
  std::vector<Manifest> product_manifests() const;
  // "CUDA 12.9.1", or "GCC 14.4.0".
  std::string title() const;
  // "CUDA 12.9.1 for linux-64, slim (cuda_cccl, cuda_nvcc)".
  std::string description() const;
  // The same without the components.
  std::string summary() const;

  // Both leave out the reasons, which depend on how the toolkit was asked for.
  bool operator==(const Tree& other) const;
  // These two are in stored_tree.cpp.
  nlohmann::json to_json() const;
  // Throws BadValue.
  static Tree from_json(const nlohmann::json& json);
};

using Trees = std::vector<Tree>;

}  // namespace minictk::cuda
