#include "minictk/install/select.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

using cuda::Selection;

bool is_stored(const store::Cache& cache, const Selection& selection) {
  return os::exists(cache.toolkits() / selection.key()) ||
         std::ranges::all_of(selection.artifacts, [&](const cuda::Artifact& artifact) {
           return store::find_entry(cache, artifact.sha256, selection.least_subset_of(artifact))
               .has_value();
         });
}

// A cached toolkit can answer with no manifest: after a restore, or when only part of a cache came
// back.
std::optional<Selection> from_cached_toolkit(const source::Catalog& catalog,
                                             const store::Cache& cache,
                                             const cuda::Request& request, bool any_release) {
  const auto settled = catalog.settled(request.cuda);
  std::optional<Selection> newest;
  for (const auto& name : os::list_folder(cache.toolkits())) {
    const auto toolkit = toolkit::Toolkit::open(cache.toolkits() / name);
    if (!toolkit) continue;
    const bool is_meant = settled ? toolkit->selection.cuda == *settled
                                  : toolkit->rests_on_a_bundle() && !request.cuda.is_latest();
    if (!is_meant && !any_release) continue;
    auto answer = cuda::resolve_as(request, toolkit->selection);
    if (answer && (!newest || answer->cuda > newest->cuda)) newest = std::move(answer);
  }
  if (newest && !settled) catalog.settle(request.cuda, newest->cuda);
  return newest;
}

}  // namespace

Selection select(const source::Catalog& catalog, const store::Cache& cache,
                 const cuda::Request& request, const Selection* pins, Progress& progress) {
  if (!catalog.may_use_cache()) return catalog.select(request, pins);
  const auto cached_toolkit = [&](bool any_release) {
    return pins == nullptr ? from_cached_toolkit(catalog, cache, request, any_release)
                           : std::nullopt;
  };
  const auto recalled = catalog.recall(request, pins);
  const bool is_here = recalled && is_stored(cache, *recalled);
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
    progress.warn(
        fmt::format("{}; making do with the cached CUDA {}", error.what(), cached->cuda.label()));
    return std::move(*cached);
  }
}

}  // namespace minictk::install
