#include "minictk/cuda/installed.hpp"

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"

namespace minictk::cuda {
namespace {

Reason reason_for_wheel(const std::string& stem, const Request& request) {
  for (const auto* names : {&request.components, &request.with}) {
    for (const auto& name : *names) {
      const auto place = request.detected.find(name);
      const bool is_detected = place != request.detected.end() && !place->second.empty();
      if (component_stem(name) == stem)
        return is_detected ? Reason{Reason::Kind::detected, place->second}
                           : Reason{Reason::Kind::requested};
      if (contains(group_members(stem_of(name)), stem)) return {Reason::Kind::part_of, name};
    }
  }
  return {Reason::Kind::installed};
}

bool is_ruled_out(const Artifact& wheel, const Request& request) {
  const auto stem = stem_of(wheel.name);
  const auto version = Version::parse(wheel.version).value_or(Version());
  const auto is_another_release = [&](const std::string& name) {
    const auto product = WantedProduct::parse(name);
    return product && product->product->name() == stem && !version.begins_with(product->version);
  };
  // Where a lock or a prefix has named the release, this torch may be for another.
  return wheel.release[0] != request.cuda.start[0] || stems_of(request.without).contains(stem) ||
         std::ranges::any_of(named_in(request), is_another_release) ||
         (request.no_deps && reason_for_wheel(stem, request).kind == Reason::Kind::installed);
}

std::vector<Artifact> wheels_taken_by(const Request& request) {
  // On Windows torch carries the DLLs itself, with no headers.
  if (!request.beside_torch || request.platform.is_windows() || request.target) return {};
  auto wheels = request.beside_torch->wheels;
  std::erase_if(wheels, [&](const Artifact& wheel) { return is_ruled_out(wheel, request); });
  return wheels;
}

// With no wheel to look at, as before torch is installed, this goes by what every torch brings.
bool comes_with_torch(const std::string& stem, bool has_wheels) {
  if (contains(group_members("torch"), stem)) return true;
  return !has_wheels && !contains({"npp", "nvfatbin", "nvjpeg"}, stem);
}

bool would_be_only_a_stub(const Artifact& artifact, bool has_wheels) {
  const auto stem = stem_of(artifact.name);
  return !artifact.is_installed() && is_known_to_have_stub(stem) &&
         !comes_with_torch(stem, has_wheels) && artifact.reason.kind != Reason::Kind::needed_by;
}

// A wheel's library finds the ones that it needs by itself.
void drop_what_wheels_spare(Tree& tree) {
  const auto* cusparse = tree.find("libcusparse");
  if (cusparse == nullptr || !cusparse->is_installed()) return;
  std::erase_if(tree.artifacts, [](const Artifact& artifact) {
    return artifact.name == "libnvjitlink" && !artifact.is_installed() &&
           artifact.reason.kind == Reason::Kind::needed_by;
  });
}

}  // namespace

std::set<std::string> installed_stems(const Request& request) {
  std::set<std::string> stems;
  for (const auto& wheel : wheels_taken_by(request)) stems.insert(stem_of(wheel.name));
  return stems;
}

Tree with_installed(Tree tree, const Request& request) {
  if (!request.beside_torch) return tree;
  tree.subset = Subset::link_only;
  tree.is_beside_torch = true;
  for (auto wheel : wheels_taken_by(request)) {
    if (wheel.release[0] != tree.version[0]) continue;
    const auto stem = stem_of(wheel.name);
    std::erase_if(tree.artifacts,
                  [&](const Artifact& other) { return stem_of(other.name) == stem; });
    wheel.release = tree.version;
    wheel.reason = reason_for_wheel(stem, request);
    tree.artifacts.push_back(std::move(wheel));
  }
  std::ranges::sort(tree.artifacts, {}, &Artifact::label);
  drop_what_wheels_spare(tree);
  if (tree.target || row_of(request.subset).has_stubs) return tree;

  const bool has_wheels = std::ranges::any_of(tree.artifacts, &Artifact::is_installed);
  for (auto& artifact : tree.artifacts) {
    artifact.keeps_library = would_be_only_a_stub(artifact, has_wheels) &&
                             !contains(request.beside_torch->stubs, artifact.label());
  }
  return tree;
}

}  // namespace minictk::cuda
