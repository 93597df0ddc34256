#include "minictk/install/cached_tree.hpp"

#include "minictk/install/assembly.hpp"
#include "minictk/toolkit/apply.hpp"

namespace minictk::install {

using cuda::Tree;
using toolkit::Toolkit;

Path cached_root(const store::Cache& cache, const Tree& tree) {
  return cache.toolkits() / tree.key();
}

Downloads forecast_in_cache(const Tree& tree, const Supply& supply) {
  const auto trust = supply.trust(tree);
  if (find_sound(cached_root(supply.cache(), tree), tree, trust, supply)) return {};
  return supply.forecast(tree, trust);
}

Toolkit install_in_cache(const Tree& tree, Supply& supply) {
  const auto trust = supply.trust(tree);
  const auto assemble = [&](const store::Entries& entries) {
    return assemble_in_cache(tree, entries, supply, supply.options());
  };

  if (auto toolkit = find_sound(cached_root(supply.cache(), tree), tree, trust, supply)) {
    if (can_update(*toolkit, trust, supply))
      toolkit = updated(std::move(*toolkit), trust, supply, assemble);
    toolkit->note_use();
    if (supply.options().check_every_file) supply.repair_store(*toolkit, trust);
    return std::move(*toolkit);
  }

  const auto cache_lock = supply.lock_cache();
  const auto entries = supply.get_entries(tree, trust);
  auto toolkit = assemble(entries);
  supply.share(tree, entries);
  return toolkit;
}

Toolkit assemble_in_cache(const Tree& tree, const store::Entries& entries, const Supply& supply,
                          const Options& options) {
  const auto& cache = supply.cache();
  const auto key = tree.key();
  const auto root = cached_root(cache, tree);
  cache.prepare();
  const auto lock = os::Lock::wait(cache.lock(key), os::Lock::Mode::exclusive, assembler_of(root),
                                   supply.progress());

  auto [toolkit, plan, policy] =
      plan_assembly(root, tree, entries, read_whole, options, supply.progress());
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
