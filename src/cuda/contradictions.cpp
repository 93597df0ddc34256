#include "minictk/cuda/contradictions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

// Its own, and those in the name of its file. Only whole ones, such as 12.9.86.
std::vector<Version> versions_stated_by(const Artifact& artifact) {
  const auto path = artifact.as_listed().path;
  auto words = split(replace_all(replace_all(name_of(path), ".tar.xz", ""), ".zip", ""), "-");
  words.push_back(artifact.version);
  std::vector<Version> versions;
  for (const auto& word : words) {
    if (const auto version = Version::parse(word); version && version->size() >= 3)
      versions.push_back(*version);
  }
  return versions;
}

bool is_of_other_release(const Artifact& artifact, const Tree& tree) {
  if (artifact.is_product()) {
    auto major = artifact.release.cuda_major();
    if (!major) major = number_after(artifact.variant, "cuda");
    return major && *major != tree.version[0];
  }
  // Most libraries have versions of their own, but these two have their release's line.
  const auto is_of_other_line = [&](const Version& one) {
    return one.line() != tree.version.line();
  };
  return artifact.release != tree.version ||
         (contains(Strings{"cuda_nvcc", "cuda_cudart"}, artifact.name) &&
          std::ranges::any_of(versions_stated_by(artifact), is_of_other_line));
}

bool is_for_other_platform(const Artifact& artifact, const Tree& tree) {
  const auto platform = artifact.for_target ? tree.target.value_or(tree.platform) : tree.platform;
  return !artifact.platform_key.empty() &&
         Manifest{artifact.product, artifact.release, {artifact.as_listed()}}.find(
             artifact.name, platform, tree.version) == nullptr;
}

// Empty if there is none.
std::string contradiction_in(const Artifact& artifact, const Tree& tree) {
  if (artifact.is_installed()) return "is a wheel, which no lock pins";
  // The store holds GCC's packages in another layout, under the same digest.
  const auto packages = artifact.packages();
  const auto gcc = std::ranges::find_if(
      packages, [](const Package& one) { return one.folder_name().starts_with("gxx_impl_"); });
  if (tree.kind == TreeKind::gcc) {
    const bool is_it =
        gcc != packages.end() && contains(gcc->file, "-" + tree.version.label() + "-");
    return is_it ? "" : "is not " + tree.title();
  }
  if (gcc != packages.end() || is_of_other_release(artifact, tree))
    return "is not of " + tree.title();
  return is_for_other_platform(artifact, tree) ? "is for another platform" : "";
}

}  // namespace

void refuse_contradictions(const Tree& tree) {
  for (const auto& artifact : tree.artifacts) {
    if (const auto fault = contradiction_in(artifact, tree); !fault.empty())
      throw BadValue({"components"}, fmt::format("it contradicts itself: {} {} {}", artifact.name,
                                                 artifact.version, fault));
  }
}

}  // namespace minictk::cuda
