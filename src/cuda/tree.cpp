#include "minictk/cuda/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cuda {

const ToolRow* Tree::tool() const {
  for (const auto& row : tool_rows) {
    if (row.kind == kind) return &row;
  }
  return nullptr;
}

std::string Tree::key() const {
  const auto label = version.size() > 0 ? version.label() : "0";
  auto identity = fmt::format("{} {} target={} slim={} patch_glibc={}\n", label, platform.name,
                              target ? target->name : "", is_slim(), patch_glibc);
  if (subset != Subset::all && !is_slim()) identity += row_of(subset).json_key() + "\n";
  if (source != SourceName::nvidia) identity += source_name(source) + "\n";
  if (is_beside_torch) identity += "beside_torch\n";
  if (is_on_demand) identity += "on_demand\n";
  for (const auto& artifact : artifacts) {
    identity += fmt::format("{} {}\n", artifact.label(), artifact.sha256.hex());
    if (artifact.keeps_library) identity += "keeps_library\n";
  }
  return fmt::format("minictk-v1-{}{}-{}-{}",
                     tool() != nullptr ? fmt::format("{}-", tool()->name) : "", label,
                     platform.name, Sha256::of(identity).hex().substr(0, 20));
}

Subset Tree::subset_of(const Artifact& artifact) const {
  return wider_subset_for(stem_of(artifact.name), subset, platform.is_windows())
      .value_or(least_subset_of(artifact));
}

Subset Tree::least_subset_of(const Artifact& artifact) const {
  if (artifact.keeps_library && has_stubs()) return row_of(subset).parent;
  return subset_for(artifact.role, subset);
}

std::uint64_t Tree::max_download_size_of(const Artifact& artifact) const {
  return artifact.is_archive() ? artifact.size : size_of(artifact.packages(subset_of(artifact)));
}

const Artifact* Tree::find(const std::string& label) const {
  const auto found = std::ranges::find(artifacts, label, &Artifact::label);
  return found == artifacts.end() ? nullptr : &*found;
}

bool Tree::has(const std::string& stem) const {
  if (!is_of_use_in(subset, stem)) return false;
  const auto carrier = shipped_in(stem, version, platform, source);
  return std::ranges::any_of(artifacts, [&](const Artifact& artifact) {
    return !artifact.for_target && stem_of(artifact.name) == carrier;
  });
}

bool Tree::is_same_release_as(const Tree& other) const {
  return version == other.version && platform == other.platform && target == other.target &&
         source == other.source;
}

Tree Tree::extended_by(const Tree& other) const {
  auto extended = *this;
  if (!is_same_release_as(other)) return extended;
  for (const auto& artifact : other.artifacts) {
    if (find(artifact.label()) == nullptr && !artifact.is_installed())
      extended.artifacts.push_back(artifact);
  }
  std::ranges::sort(extended.artifacts, {}, &Artifact::label);
  return extended;
}

Manifest Tree::manifest_of(const std::string& product) const {
  Manifest manifest{product, version};
  for (const auto& artifact : artifacts) {
    if (artifact.product != product) continue;
    manifest.release = artifact.release;
    manifest.archives.push_back(artifact.as_listed());
  }
  return manifest;
}

std::vector<Manifest> Tree::product_manifests() const {
  std::vector<Manifest> manifests;
  for (const auto& artifact : artifacts) {
    if (artifact.is_product()) manifests.push_back(manifest_of(artifact.product));
  }
  return manifests;
}

std::string Tree::title() const {
  if (kind == TreeKind::empty) return "an empty toolkit";
  return fmt::format("{} {}", tool() != nullptr ? tool()->title : "CUDA", version.label());
}

std::string Tree::extent() const {
  if (is_on_demand) return "on demand";
  return subset == Subset::all ? "" : std::string(row_of(subset).name);
}

std::string Tree::summary() const {
  return fmt::format("{} for {}{}{}", title(), platform.name,
                     source == SourceName::conda ? " from conda-forge" : "",
                     extent().empty() ? "" : ", " + extent());
}

std::string Tree::description() const {
  Strings labels;
  for (const auto& artifact : artifacts) labels.push_back(artifact.label());
  return fmt::format("{} ({})", summary(), join(labels, ", "));
}

bool Tree::operator==(const Tree& other) const { return to_json() == other.to_json(); }

}  // namespace minictk::cuda
