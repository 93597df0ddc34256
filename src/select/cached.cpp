#include "minictk/select/cached.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/cached_tree.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {
namespace {

using cuda::Tree;

// Not by ranges from another mirror, which would have to be read again.
bool is_stored(Context& context, const Tree& tree) {
  const auto cache = context.cache();
  const auto root = install::cached_root(cache, tree);
  if (const auto toolkit = tree.has_stubs() ? toolkit::Toolkit::open(root) : std::nullopt)
    return install::Trust(cache, context.sources().mirrors(), tree)
        .check_and_note(toolkit->entries);
  return os::exists(root) ||
         std::ranges::all_of(tree.artifacts, [&](const cuda::Artifact& artifact) {
           return store::find_entry(cache, artifact.sha256, tree.least_subset_of(artifact))
               .has_value();
         });
}

// A cached toolkit can answer with no manifest: after a restore, or when only part of a cache came
// back.
std::optional<Tree> from_cached_toolkit(const source::Catalog& catalog, const store::Cache& cache,
                                        const cuda::Request& request, bool any_release) {
  const auto settled = catalog.settled(request.cuda);
  std::optional<Tree> newest;
  for (const auto& name : os::list_folder(cache.toolkits())) {
    const auto toolkit = toolkit::Toolkit::open(cache.toolkits() / name);
    if (!toolkit || toolkit->tree.is_from_lock) continue;
    const bool is_meant = settled ? toolkit->tree.version == *settled
                                  : toolkit->rests_on_a_bundle() && !request.cuda.is_latest();
    if (!is_meant && !any_release) continue;
    auto answer = cuda::resolve_as(request, toolkit->tree);
    if (answer && (!newest || answer->version > newest->version)) newest = std::move(answer);
  }
  if (newest && !settled) catalog.settle(request.cuda, newest->version);
  return newest;
}

}  // namespace

std::optional<Tree> find_complete_toolkit(Context& context, const Decision& decision,
                                          bool only_from_bundles) {
  const auto cache = context.cache();
  if (context.settings().refresh ||
      (only_from_bundles && !os::is_visible(cache.metadata() / "bundles")))
    return std::nullopt;
  auto request = request_for(decision, decision.platform);
  request.is_on_demand = false;
  request.subset = Subset::all;
  std::ranges::copy(decision.loaded_later, std::back_inserter(request.with));
  std::optional<Tree> newest;
  for (const auto& name : os::list_folder(cache.toolkits())) {
    const auto toolkit = toolkit::Toolkit::open(cache.toolkits() / name);
    if (!toolkit || toolkit->tree.is_from_lock ||
        (only_from_bundles && !toolkit->rests_on_a_bundle()))
      continue;
    const auto& tree = toolkit->tree;
    request.source = decision.asked.source.value_or(tree.source);

    request.beside_torch =
        decision.spec.means_torch() ? std::optional(cuda::BesideTorch()) : std::nullopt;
    if (request.beside_torch)
      std::ranges::copy_if(tree.artifacts, std::back_inserter(request.beside_torch->wheels),
                           &cuda::Artifact::is_installed);
    if (cuda::resolve_within(request, tree) && (!newest || tree.version > newest->version))
      newest = tree;
  }
  return newest;
}

bool is_cached(Context& context, const cuda::Request& request) {
  const auto& catalog = context.sources().catalog_for(request);
  if (!catalog.may_use_cache()) return false;
  if (request.source != cuda::source_rows.front().source) {
    const auto trees = context.cache().toolkits();
    return std::ranges::any_of(os::list_folder(trees), [&](const std::string& name) {
      const auto toolkit = toolkit::Toolkit::open(trees / name);
      return toolkit && toolkit->rests_on_a_bundle() && !request.cuda.is_latest() &&
             cuda::resolve_as(request, toolkit->tree);
    });
  }
  const auto recalled = catalog.recall(request, nullptr);
  return recalled ? is_stored(context, *recalled)
                  : from_cached_toolkit(catalog, context.cache(), request, false).has_value();
}

Tree select_cached_first(Context& context, const cuda::Request& request, const Tree* pins) {
  const auto& catalog = context.sources().catalog_for(request);
  if (!catalog.may_use_cache()) return catalog.select(request, pins);
  const auto cached_toolkit = [&](bool any_release) {
    return pins == nullptr ? from_cached_toolkit(catalog, context.cache(), request, any_release)
                           : std::nullopt;
  };
  const auto recalled = catalog.recall(request, pins);
  const bool is_here = recalled && is_stored(context, *recalled);
  if (is_here && recalled->absent.empty()) return *recalled;
  if (!recalled || (!is_here && !catalog.is_within_reach())) {
    if (auto cached = cached_toolkit(recalled.has_value())) return std::move(*cached);
  }
  try {
    return catalog.select(request, pins);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable) throw;
    auto cached = recalled ? recalled : cached_toolkit(true);
    if (!cached) throw;
    context.progress().warn(fmt::format("{}; making do with the cached CUDA {}", error.what(),
                                        cached->version.label()));
    return std::move(*cached);
  }
}

}  // namespace minictk::select
