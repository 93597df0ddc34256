#include "minictk/install/installer.hpp"

#include <fmt/format.h>

#include <span>

#include "minictk/install/bundle.hpp"
#include "minictk/install/cached_tree.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::install {
namespace {

using cuda::Tree;
using toolkit::Toolkit;

void refuse_foreign_platform(const Tree& tree) {
  if (!os::is_windows || tree.platform.is_windows()) return;
  throw Error(ErrorKind::request,
              fmt::format("a {} toolkit needs symbolic links, so it cannot be assembled on Windows",
                          tree.platform.name),
              "`minictk lock`, `key` and `mirror` work for any platform");
}

void prefer_verified_entries(Bundled& bundled, const store::Cache& cache) {
  for (std::size_t i = 0; i < bundled.entries.size(); ++i) {
    const auto& artifact = bundled.tree.artifacts[i];
    if (auto verified = store::find_entry(cache, artifact.sha256, bundled.tree.subset_of(artifact)))
      bundled.entries[i] = std::move(*verified);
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

Forecast Installer::forecast(const Tree& tree) const {
  if (const auto in_prefix = prefix_ ? prefix_->tree_for(tree) : std::nullopt)
    return {prefix_->root(), *in_prefix, prefix_->forecast(*in_prefix)};
  return {cached_root(supply_.cache(), tree), tree, forecast_in_cache(tree, supply_)};
}

Toolkit Installer::install(const Tree& tree, const cuda::Trees& libraries) {
  refuse_foreign_platform(tree);
  if (prefix_) {
    if (auto toolkit = prefix_->install(tree)) return std::move(*toolkit);
    refuse_unfit(Place(), supply_.cache());
  }
  auto in_use = mark_cached(cached_root(supply_.cache(), tree));
  auto toolkit = install_in_cache(tree, supply_, libraries);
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
  auto restored = restore_bundle(cache, bundle, BundleSource::user, supply_.options().threads());
  for (auto& bundled : restored) {
    refuse_foreign_platform(bundled.tree);
    prefer_verified_entries(bundled, cache);
  }
  const auto& [tree, entries] = restored.front();
  // Even beside a prefix, the cache's own tree is what lets the same request be answered offline.
  // Marking it also makes its lock, for users who may not write there.
  auto options = supply_.options();
  options.copy = options.copy && !prefix_;
  auto toolkit = assemble_in_cache(tree, entries, supply_, options);
  toolkit.in_use = mark_cached(toolkit.root);
  for (const auto& tool : std::span(restored).subspan(1))
    mark_cached(assemble_in_cache(tool.tree, tool.entries, supply_, options).root);
  if (prefix_) return prefix_->assemble(tree, entries);
  return toolkit;
}

void pack(const Tree& tree, const store::EntryIds& in_prefix, const cuda::Trees& tools,
          const Path& file, Supply supply) {
  const auto cache_lock = supply.lock_cache();
  Bundle bundle{{tree, supply.get_entries(tree, supply.trust(tree, in_prefix))}};
  for (const auto& tool : tools)
    bundle.push_back({tool, supply.get_entries(tool, supply.trust(tool))});
  write_bundle(bundle, file, supply.options().threads());
}

}  // namespace minictk::install
