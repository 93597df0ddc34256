#include "minictk/install/cached_tree.hpp"

#include <algorithm>

#include "minictk/cuda/products.hpp"
#include "minictk/install/assembly.hpp"
#include "minictk/toolkit/apply.hpp"

namespace minictk::install {

using cuda::Tree;
using toolkit::ArrivedFiles;
using toolkit::Toolkit;

namespace {

bool has_all_of(const Toolkit& toolkit, const cuda::Trees& libraries) {
  for (const auto& tree : libraries) {
    for (const auto& artifact : tree.artifacts) {
      const auto is_it = [&](const toolkit::Arrival& arrival) {
        return arrival.entry.archive == artifact.sha256 && includes(arrival.subset, tree.subset);
      };
      if (std::ranges::none_of(toolkit.arrivals, is_it)) return false;
    }
  }
  return true;
}

std::vector<ArrivedFiles> get_libraries(const cuda::Trees& libraries, Supply& supply) {
  std::vector<ArrivedFiles> arrived;
  for (const auto& tree : libraries) {
    const auto entries = supply.get_entries(tree, supply.trust(tree));
    supply.share(tree, entries);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto& artifact = tree.artifacts[i];
      arrived.push_back(
          {{artifact.stem(), artifact.version, tree.subset, entries[i].id}, entries[i]});
    }
  }
  return arrived;
}

void keep_earlier_arrivals(const Path& root, const store::Cache& cache,
                           std::vector<ArrivedFiles>& arrived) {
  const auto present = Toolkit::intended(root).value_or(Toolkit());
  for (const auto& earlier : present.arrivals) {
    const auto entry = store::open_entry(cache, earlier.entry);
    if (!entry) continue;
    const auto same = std::ranges::find_if(
        arrived, [&](const ArrivedFiles& one) { return one.arrival.is_same_library_as(earlier); });
    if (same == arrived.end())
      arrived.push_back({earlier, *entry});
    else if (!includes(same->arrival.subset, earlier.subset))
      *same = {earlier, *entry};
  }
}

}  // namespace

Path cached_root(const store::Cache& cache, const Tree& tree) {
  return cache.toolkits() / tree.key();
}

Downloads forecast_in_cache(const Tree& tree, const Supply& supply) {
  const auto trust = supply.trust(tree);
  if (find_sound(cached_root(supply.cache(), tree), tree, trust, supply)) return {};
  return supply.forecast(tree, trust);
}

Toolkit install_in_cache(const Tree& tree, Supply& supply, const cuda::Trees& libraries) {
  const auto trust = supply.trust(tree);
  const auto root = cached_root(supply.cache(), tree);
  const auto assemble = [&](const store::Entries& entries) {
    return assemble_in_cache(tree, entries, supply, supply.options());
  };
  auto sound = find_sound(root, tree, trust, supply);
  if (sound && has_all_of(*sound, libraries)) {
    if (can_update(*sound, trust, supply))
      sound = updated(std::move(*sound), trust, supply, assemble);
    sound->note_use();
    if (supply.options().check_every_file) supply.repair_store(*sound, trust);
    return std::move(*sound);
  }
  const auto cache_lock = supply.lock_cache();
  // Many processes may load one library at once, and only the first need speak of it.
  const auto turn =
      libraries.empty()
          ? os::Lock()
          : os::Lock::wait(supply.cache().lock(tree.key() + ".arrivals"), os::Lock::Mode::exclusive,
                           "another minictk that is fetching a library", supply.progress());
  // These first, since a whole archive has the headers and the stub too.
  auto arrived = get_libraries(libraries, supply);
  const auto stored = sound ? supply.find_stored(*sound, trust) : std::nullopt;
  const auto entries = stored ? *stored : supply.get_entries(tree, trust);
  auto toolkit = assemble_in_cache(tree, entries, supply, supply.options(), std::move(arrived));
  if (!sound) supply.share(tree, entries);
  return toolkit;
}

Toolkit assemble_in_cache(const Tree& tree, const store::Entries& entries, const Supply& supply,
                          const Options& options, std::vector<ArrivedFiles> arrived) {
  const auto& cache = supply.cache();
  const auto key = tree.key();
  const auto root = cached_root(cache, tree);
  cache.prepare();
  const auto lock = os::Lock::wait(cache.lock(key), os::Lock::Mode::exclusive, assembler_of(root),
                                   supply.progress());

  if (tree.is_on_demand) keep_earlier_arrivals(root, cache, arrived);
  auto [toolkit, plan, policy] =
      plan_assembly(root, tree, entries, read_whole, options, supply.progress(), arrived);
  policy.is_in_cache = true;
  if (os::exists(root)) {
    toolkit::apply(toolkit, plan, policy, options.threads(), supply.progress());
    return toolkit;
  }

  if (lock.is_held()) cache.sweep_staging(key);
  const os::Scratch staging(cache.staging() / key);
  auto staged = toolkit;
  staged.root = staging.path();
  toolkit::apply(staged, plan, policy, options.threads(), supply.progress());
  // Where there are no locks another process may win, with the same tree.
  os::rename(staging.path(), root);
  return toolkit;
}

}  // namespace minictk::install
