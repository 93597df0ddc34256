#include "minictk/install/installer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/bundle.hpp"
#include "minictk/install/pipeline.hpp"
#include "minictk/install/shared_cache.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/apply.hpp"

namespace minictk::install {
namespace {

using Mode = os::Lock::Mode;
using cuda::Selection;
using toolkit::Toolkit;

void refuse_foreign_platform(const Selection& selection) {
  if (!os::is_windows || selection.platform.is_windows()) return;
  throw Error(ErrorKind::request,
              fmt::format("a {} toolkit needs symbolic links, so it cannot be assembled on Windows",
                          selection.platform.name),
              "`minictk lock`, `key` and `mirror` work for any platform");
}

std::string read_whole(const Path& file) { return os::read_file(file).value_or(""); }

}  // namespace

Path use_lock_path(const store::Cache& cache, const std::string& key) {
  return cache.lock(key + ".use");
}

Path Installer::root_for(const Selection& selection, const Placement& placement) const {
  return placement.prefix.value_or(sources_.cache.toolkits() / selection.key());
}

void Installer::check_placement(const Placement& placement) const {
  toolkit::refuse_unusable_root(placement.prefix.value_or(sources_.cache.root()), os::is_windows);
  if (!placement.prefix) return;
  if ((sources_.cache.root() / "").text().starts_with((*placement.prefix / "").text())) {
    throw Error(ErrorKind::request, "the cache lies inside the prefix",
                "name separate folders with --prefix and --cache-dir");
  }
  toolkit::refuse_foreign_prefix(*placement.prefix);
}

std::optional<Toolkit> Installer::find_sound(const Selection& selection,
                                             const Placement& placement) const {
  auto toolkit = placement.reinstall ? std::nullopt : Toolkit::open(root_for(selection, placement));
  if (!toolkit || toolkit->selection.key() != selection.key() ||
      (placement.copy && !toolkit->is_copied))
    return std::nullopt;
  if (!placement.check_every_file) return toolkit->seems_present() ? toolkit : std::nullopt;
  if (const auto damaged = toolkit->find_damage(store::Scrutiny::quick); !damaged.empty()) {
    sources_.progress.note(fmt::format("{} damaged or missing file(s) to repair, such as {}",
                                       damaged.size(), damaged.front()));
    return std::nullopt;
  }
  for (std::size_t i = 0; i < selection.artifacts.size(); ++i) {
    if (toolkit->entries[i].is_verified()) continue;
    const auto best = find_entry(selection, selection.artifacts[i]);
    if (best && best->id != toolkit->entries[i]) return std::nullopt;
  }
  return toolkit;
}

std::optional<store::Entry> Installer::find_entry(const Selection& selection,
                                                  const cuda::Artifact& artifact) const {
  return store::find_entry(sources_.cache, artifact.sha256, selection.subset,
                           restored_entries(sources_.cache, selection));
}

Strings Installer::plan_downloads(const Selection& selection, const Placement& placement) const {
  Strings labels;
  if (find_sound(selection, placement)) return labels;
  for (const auto& artifact : selection.artifacts) {
    if (placement.reinstall || !find_entry(selection, artifact)) labels.push_back(artifact.label());
  }
  return labels;
}

store::Entries Installer::gather(const Selection& selection, bool reinstall) {
  store::Entries entries(selection.artifacts.size());
  std::vector<cuda::Artifact> missing;
  std::vector<std::size_t> slots;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (auto entry = reinstall ? std::nullopt : find_entry(selection, selection.artifacts[i])) {
      entries[i] = std::move(*entry);
      continue;
    }
    missing.push_back(selection.artifacts[i]);
    slots.push_back(i);
    bytes += missing.back().size;
  }
  if (missing.empty()) return entries;
  if (auto shared = reinstall ? std::nullopt : load_shared(sources_, selection)) {
    has_loaded_shared_ = true;
    for (const auto slot : slots) entries[slot] = std::move((*shared)[slot]);
    return entries;
  }
  sources_.progress.note(fmt::format("CUDA {} for {}: fetching {} of {} components, {}",
                                     selection.cuda.label(), selection.platform.name,
                                     missing.size(), entries.size(), human_size(bytes)));
  auto fresh = download_and_unpack(sources_, missing,
                                   {selection.subset, selection.platform.is_windows(), reinstall});
  for (std::size_t i = 0; i < slots.size(); ++i) {
    entries[slots[i]] = std::move(fresh[i]);
    downloaded_.push_back(missing[i].label());
  }
  return entries;
}

// The tree is sound, so a store that cannot be mended now is no reason to fail.
void Installer::heal_store(const Toolkit& toolkit) {
  const auto is_damaged = [&](const store::EntryId& id) {
    return os::exists(sources_.cache.store() / id.name()) && !store::open_entry(sources_.cache, id);
  };
  if (std::ranges::none_of(toolkit.entries, is_damaged)) return;
  try {
    const auto whole = sources_.cache.lock_whole(Mode::shared, sources_.progress);
    gather(toolkit.selection, false);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    sources_.progress.warn(
        std::string("the toolkit is sound, but its damaged copy in the store was not repaired: ") +
        error.what());
  }
}

Toolkit Installer::build(const Selection& selection, const store::Entries& entries,
                         const Placement& placement) const {
  const auto& cache = sources_.cache;
  const auto plan = toolkit::plan_tree(selection, entries, read_whole);
  for (const auto& warning : plan.warnings) sources_.progress.warn(warning);
  const auto root = root_for(selection, placement);
  Toolkit toolkit{root, selection, {}, placement.copy, plan.mended, plan.probes};
  for (const auto& entry : entries) {
    toolkit.entries.push_back(entry.id);
    os::touch(entry.folder / "receipt");
  }

  const auto awaited = "another minictk that is assembling " + os::native(root);
  std::optional<os::TransientLock> prefix_lock;
  os::Lock lock;
  if (placement.prefix) {
    prefix_lock.emplace(root / toolkit::records_folder / "lock", awaited, sources_.progress);
  } else {
    cache.prepare();
    lock = os::Lock::wait(cache.lock(selection.key()), Mode::exclusive, awaited, sources_.progress);
  }

  toolkit::Policy options{placement.reinstall, !placement.prefix};
  if (const auto earlier = Toolkit::intended(root)) {
    toolkit.is_copied = placement.copy || earlier->is_copied;
    // A bundle's files give way to verified ones even where their XXH3 agree, which can be forged.
    options.replace_all |= toolkit.is_copied != earlier->is_copied ||
                           (earlier->is_from_bundle() && earlier->entries != toolkit.entries);
  }
  options.copy = toolkit.is_copied;
  if (placement.prefix || os::exists(root)) {
    toolkit::apply(toolkit, plan, options, sources_.progress);
    return toolkit;
  }
  if (lock.is_held()) cache.sweep_staging(selection.key());
  const os::Scratch staging(cache.staging() / selection.key());
  auto staged = toolkit;
  staged.root = staging.path();
  toolkit::apply(staged, plan, options, sources_.progress);
  // Where there are no locks another process may win, with the same tree.
  os::rename(staging.path(), root);
  return toolkit;
}

Toolkit Installer::install(const Selection& selection, const Placement& placement) {
  refuse_foreign_platform(selection);
  if (auto toolkit = find_sound(selection, placement)) {
    toolkit->note_use();
    if (placement.check_every_file) heal_store(*toolkit);
    return std::move(*toolkit);
  }
  const auto whole = sources_.cache.lock_whole(Mode::shared, sources_.progress);
  const auto entries = gather(selection, placement.reinstall);
  auto toolkit = build(selection, entries, placement);
  if (!has_loaded_shared_ && !toolkit.is_from_bundle()) save_shared(sources_, selection, entries);
  return toolkit;
}

Toolkit Installer::restore(const Path& bundle, const Placement& placement) const {
  if (!os::exists(bundle) || os::is_folder(bundle))
    throw Error(ErrorKind::unavailable, "there is no file " + os::native(bundle),
                "name a bundle made by `minictk pack`");
  const auto whole = sources_.cache.lock_whole(Mode::shared, sources_.progress);
  auto [selection, entries] = restore_bundle(sources_, bundle);
  refuse_foreign_platform(selection);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (auto verified =
            store::find_entry(sources_.cache, selection.artifacts[i].sha256, selection.subset))
      entries[i] = std::move(*verified);
  }
  // The cache's own tree is what lets the same request be answered offline.
  auto toolkit = build(selection, entries, {.copy = placement.copy && !placement.prefix});
  return placement.prefix ? build(selection, entries, placement) : toolkit;
}

void Installer::pack(const Selection& selection, const Path& bundle) {
  const auto whole = sources_.cache.lock_whole(Mode::shared, sources_.progress);
  write_bundle(sources_, selection, gather(selection, false), bundle);
}

}  // namespace minictk::install
