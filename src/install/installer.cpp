#include "minictk/install/installer.hpp"

#include <fmt/format.h>

#include <span>

#include "minictk/install/bundle.hpp"
#include "minictk/install/cached_tree.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::install {
namespace {

using cuda::Selection;
using toolkit::Toolkit;

void refuse_foreign_platform(const Selection& selection) {
  if (!os::is_windows || selection.platform.is_windows()) return;
  throw Error(ErrorKind::request,
              fmt::format("a {} toolkit needs symbolic links, so it cannot be assembled on Windows",
                          selection.platform.name),
              "`minictk lock`, `key` and `mirror` work for any platform");
}

void prefer_verified_entries(Bundled& tree, const store::Cache& cache) {
  for (std::size_t i = 0; i < tree.entries.size(); ++i) {
    const auto& artifact = tree.selection.artifacts[i];
    if (auto verified =
            store::find_entry(cache, artifact.sha256, tree.selection.subset_of(artifact)))
      tree.entries[i] = std::move(*verified);
  }
}

}  // namespace

Installer::Installer(const Place& place, Supply supply) : supply_(std::move(supply)) {
  refuse_unfit(place, supply_.cache());
  if (place.kind != Place::Kind::cache) prefix_.emplace(place, supply_);
}

Toolkit::Locks Installer::mark_cached(const Path& root) const {
  return UseMarks(root, Place::Kind::cache, supply_.cache(), supply_.progress()).mark();
}

void Installer::claim_prefix() {
  if (prefix_) prefix_->claim();
}

Forecast Installer::forecast(const Selection& selection) const {
  if (const auto in_prefix = prefix_ ? prefix_->selection_for(selection) : std::nullopt)
    return {prefix_->root(), *in_prefix, prefix_->forecast(*in_prefix)};
  return {cached_root(supply_.cache(), selection), selection,
          forecast_in_cache(selection, supply_)};
}

Toolkit Installer::install(const Selection& selection) {
  refuse_foreign_platform(selection);
  if (prefix_) {
    if (auto toolkit = prefix_->install(selection)) return std::move(*toolkit);
    refuse_unfit(Place(), supply_.cache());
  }
  auto in_use = mark_cached(cached_root(supply_.cache(), selection));
  auto toolkit = install_in_cache(selection, supply_);
  toolkit.in_use = std::move(in_use);
  return toolkit;
}

Toolkit Installer::restore(const Path& bundle) {
  claim_prefix();
  if (!os::exists(bundle) || os::is_folder(bundle))
    throw Error(ErrorKind::unavailable, "there is no file " + os::native(bundle),
                "name a bundle made by `minictk pack`");

  const auto& cache = supply_.cache();
  const auto cache_lock = supply_.lock_cache();
  auto trees = restore_bundle(cache, bundle, BundleSource::user, supply_.options().threads());
  for (auto& tree : trees) {
    refuse_foreign_platform(tree.selection);
    prefer_verified_entries(tree, cache);
  }
  const auto& [selection, entries] = trees.front();
  // Even beside a prefix, the cache's own tree is what lets the same request be answered offline.
  // Marking it also makes its lock, for users who may not write there.
  auto options = supply_.options();
  options.copy = options.copy && !prefix_;
  auto toolkit = assemble_in_cache(selection, entries, supply_, options);
  toolkit.in_use = mark_cached(toolkit.root);
  for (const auto& compiler : std::span(trees).subspan(1))
    mark_cached(assemble_in_cache(compiler.selection, compiler.entries, supply_, options).root);
  if (prefix_) return prefix_->assemble(selection, entries);
  return toolkit;
}

void pack(const Selection& selection, const store::EntryIds& in_prefix,
          const std::optional<Selection>& compiler, const Path& file, Supply supply) {
  const auto cache_lock = supply.lock_cache();
  Bundle bundle{{selection, supply.get_entries(selection, supply.trust(selection, in_prefix))}};
  if (compiler)
    bundle.push_back({*compiler, supply.get_entries(*compiler, supply.trust(*compiler))});
  write_bundle(bundle, file, supply.options().threads());
}

}  // namespace minictk::install
