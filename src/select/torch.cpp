#include "minictk/select/torch.hpp"

#include <algorithm>

#include "minictk/select/choose.hpp"

namespace minictk::select {

using cuda::Tree;

namespace {

// The stamp does not say that --link-only was asked for. Its stubs do.
void keep_stubs_of(const Tree& prefix, Tree& tree) {
  for (auto& artifact : tree.artifacts) {
    if (const auto* present = prefix.find(artifact.label()))
      artifact.keeps_library &= present->keeps_library;
  }
}

}  // namespace

source::Wheels wheels_that_serve(const Decision& decision) {
  const auto& torch = decision.facts.found.torch;
  if (!decision.spec.means_torch() || !torch || !torch->cuda) return {};
  const auto request = request_for(decision, decision.platform);
  // Where the lock has answered for it, this torch may be for another CUDA.
  if (request.cuda.start[0] != (*torch->cuda)[0]) return {};
  return source::wheels_for(request, torch->site);
}

Tree with_wheels(Tree tree, const source::Wheels& wheels, const Decision& decision) {
  // With no wheel there may be no torch to ask, and only the subset matters.
  const auto request = wheels.empty() ? cuda::Request{.cuda = {tree.version},
                                                      .platform = tree.platform,
                                                      .subset = decision.subset}
                                      : request_for(decision, decision.platform);
  // A prefix that answers by itself may be for another CUDA than this torch.
  if (request.cuda.start[0] != tree.version[0]) return source::beside_torch(std::move(tree));
  tree = source::beside_torch(std::move(tree), wheels, request);
  const auto& prefix = decision.facts.prefix;
  if (prefix && prefix->is_beside_torch && decision.asked.cuda.empty())
    keep_stubs_of(*prefix, tree);
  return tree;
}

Tree as_it_was_resolved(Tree cached, const cuda::Request& request) {
  if (!cached.is_beside_torch || !request.is_beside_torch) return cached;
  std::erase_if(cached.artifacts, [](const cuda::Artifact& one) { return one.is_installed(); });
  for (auto& artifact : cached.artifacts) artifact.keeps_library = false;
  cached.is_beside_torch = false;
  cached.subset = request.subset;
  return cached;
}

// An earlier minictk took only the wheels that were asked for.
bool serves_beside_torch(const toolkit::Toolkit& toolkit, const Tree& wanted) {
  const auto& present = toolkit.tree;
  return present.is_same_release_as(wanted) &&
         std::ranges::all_of(wanted.artifacts, [&](const cuda::Artifact& artifact) {
           const auto* own = present.find(artifact.label());
           if (own == nullptr) return artifact.reason.kind == cuda::Reason::Kind::installed;
           if (toolkit.could_keep_libraries && artifact.keeps_library && !own->keeps_library)
             return false;
           return artifact.is_installed()
                      ? own->is_installed() && own->wheel_folder() == artifact.wheel_folder() &&
                            own->version == artifact.version
                      : own->sha256 == artifact.sha256;
         });
}

}  // namespace minictk::select
