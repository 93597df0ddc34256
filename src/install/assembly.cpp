#include "minictk/install/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace minictk::install {
namespace {

using cuda::Tree;
using toolkit::Toolkit;

bool is_intact(const Toolkit& toolkit, const Supply& supply) {
  if (!supply.options().check_every_file) return toolkit.spot_check_and_restore_metadata();
  const auto damaged = toolkit.find_damage(store::Depth::quick);
  if (damaged.empty()) return true;
  supply.progress().note(fmt::format("{} damaged or missing file(s) to repair, such as {}",
                                     damaged.size(), damaged.front()));
  return false;
}

bool has_better_entry(const Toolkit& toolkit, const Trust& trust, const Supply& supply) {
  for (std::size_t i = 0; i < toolkit.entries.size(); ++i) {
    if (toolkit.entries[i].is_verified()) continue;
    const auto& artifact = toolkit.tree.artifacts[i];
    // Seeking only a verified one costs next to nothing where there is none.
    const auto best = supply.options().check_every_file
                          ? trust.find_entry(artifact)
                          : store::find_entry(supply.cache(), artifact.sha256,
                                              toolkit.tree.least_subset_of(artifact));
    if (best && best->id != toolkit.entries[i]) return true;
  }
  return false;
}

bool loses_unverified_entry(const Toolkit& earlier, const Toolkit& next) {
  return std::ranges::any_of(earlier.entries, [&](const store::EntryId& id) {
    return !id.is_verified() && std::ranges::count(next.entries, id) == 0;
  });
}

}  // namespace

std::optional<Toolkit> find_sound(const Path& root, const Tree& tree, const Trust& trust,
                                  const Supply& supply) {
  if (supply.options().reinstall) return std::nullopt;
  auto toolkit = Toolkit::open(root);
  if (!toolkit || toolkit->tree.key() != tree.key()) return std::nullopt;
  if (supply.options().copy && !toolkit->is_copied) return std::nullopt;
  if (!trust.check_and_note(toolkit->entries) || !is_intact(*toolkit, supply)) return std::nullopt;
  // A stamp keeps no reasons, origins or pins.
  toolkit->tree = tree;
  return toolkit;
}

bool can_update(const Toolkit& toolkit, const Trust& trust, const Supply& supply) {
  const bool is_outdated = toolkit.is_outdated || has_better_entry(toolkit, trust, supply);
  return is_outdated && supply.find_stored(toolkit, trust);
}

Toolkit updated(Toolkit toolkit, const Trust& trust, const Supply& supply,
                const Assemble& assemble) {
  try {
    const auto cache_lock = supply.lock_cache();
    if (const auto entries = supply.find_stored(toolkit, trust)) return assemble(*entries);
  } catch (const Error& error) {
    if (!Toolkit::open(toolkit.root)) throw;
    supply.progress().detail(error.what());
  }
  return toolkit;
}

Assembly plan_assembly(const Path& root, const Tree& tree, const store::Entries& entries,
                       const toolkit::ReadFile& read, const Options& options, Progress& progress,
                       const std::vector<toolkit::ArrivedFiles>& arrived) {
  auto plan = toolkit::plan_tree(tree, entries, read, arrived);
  for (const auto& warning : plan.warnings) progress.warn(warning);
  for (const auto& label : plan.without_stub)
    progress.note(fmt::format("note: {} has no stub, so it keeps its real library", label));

  Toolkit toolkit{.root = root,
                  .tree = tree,
                  .is_copied = options.copy,
                  .patched = plan.patched,
                  .probes = plan.probes};
  for (const auto& entry : entries) {
    toolkit.entries.push_back(entry.id);
    os::touch(entry.folder / "receipt");
  }

  for (const auto& one : arrived) toolkit.arrivals.push_back(one.arrival);
  toolkit::Policy policy{.replace_all = options.reinstall};
  if (const auto earlier = Toolkit::intended(root)) {
    toolkit.is_copied |= earlier->is_copied;
    // Files give way to better proved ones even where their XXH3 agree, which can be forged.
    policy.replace_all |= !earlier->has_own_headers || toolkit.is_copied != earlier->is_copied ||
                          loses_unverified_entry(*earlier, toolkit);
  }
  policy.copy = toolkit.is_copied;
  return {std::move(toolkit), std::move(plan), policy};
}

std::string read_whole(const Path& file) { return os::read_file(file).value_or(""); }

std::string assembler_of(const Path& root) {
  return "another minictk that is assembling " + os::native(root);
}

}  // namespace minictk::install
