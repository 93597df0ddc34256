#include "minictk/install/supply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/pipeline.hpp"
#include "minictk/source/artifacts.hpp"
#include "minictk/source/conda/components.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::install {

using cuda::Artifact;
using cuda::Tree;

std::optional<store::Entry> Supply::find_here(const Artifact& artifact, const Trust& trust,
                                              const Recover& recover) const {
  if (options_.reinstall) return std::nullopt;
  if (auto entry = trust.find_entry(artifact)) return entry;
  return recover ? recover(artifact) : std::nullopt;
}

Downloads Supply::forecast(const Tree& tree, const Trust& trust, const Recover& recover) const {
  Downloads downloads;
  for (const auto& artifact : tree.artifacts) {
    if (!artifact.is_installed() && !find_here(artifact, trust, recover))
      downloads[artifact.label()] = tree.max_download_size_of(artifact);
  }
  return downloads;
}

std::optional<store::Entries> Supply::load_shared(const Tree& tree, const Trust& trust) {
  if (!shared_ || options_.reinstall) return std::nullopt;
  auto entries = shared_->load(cache_, tree, options_.threads());
  if (!entries) return std::nullopt;

  for (std::size_t i = 0; i < entries->size(); ++i) {
    const auto& artifact = tree.artifacts[i];
    if (trust.check_and_note((*entries)[i].id, artifact)) continue;
    shared_->replace_on_save();
    progress().warn(fmt::format(
        "going on without the shared cache: its files of {} {}", artifact.label(),
        trust.locked_digest_of(artifact) ? "are not those that the lock pins"
                                         : "may come from ranges that nothing has verified"));
    return std::nullopt;
  }
  progress().note("restored from the shared cache");
  return entries;
}

void Supply::announce(const Tree& tree, const std::vector<Artifact>& missing,
                      const Trust& trust) const {
  std::uint64_t bytes = 0;
  bool has_parts = false;
  Strings unpinned;
  for (const auto& artifact : missing) {
    bytes += tree.max_download_size_of(artifact);
    progress().transfer_planned(artifact.label(), tree.max_download_size_of(artifact));
    has_parts = has_parts || trust.may_read_ranges(artifact);
    if (trust.lacks_digest_for_ranges(artifact)) unpinned.push_back(artifact.label());
  }
  const auto which = missing.size() == 1 ? missing.front().label()
                                         : fmt::format("{} of {} components", missing.size(),
                                                       tree.artifacts.size());
  progress().note(fmt::format("{} for {}: fetching {}, {}{}", tree.title(), tree.platform.name,
                              which, has_parts ? "parts of " : "", human_size(bytes)));

  if (unpinned.empty()) return;
  progress().hint(
      fmt::format("reading all of {}, since the lock has no digest of the files that are kept; "
                  "`minictk lock --{}` adds it",
                  join(unpinned, ", "), row_of(tree.subset).name));
}

std::vector<Unpacked> Supply::download(const Tree& tree, const std::vector<Artifact>& missing,
                                       const Trust& trust) {
  // One tree has one source.
  if (!missing.front().is_archive())
    return source::conda::fetch_components(channel_, tree, missing, options_.reinstall,
                                           options_.threads());
  return download_and_unpack(mirrors_, cache_, missing,
                             {.tree = tree,
                              .trust = &trust,
                              .replace = options_.reinstall,
                              .threads = options_.threads()});
}

store::Entries Supply::get_entries(const Tree& tree, const Trust& trust, const Recover& recover) {
  store::Entries entries(tree.artifacts.size());
  std::vector<Artifact> missing;
  std::vector<std::size_t> slots;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& artifact = tree.artifacts[i];
    auto entry = find_here(artifact, trust, recover);
    if (!entry && artifact.is_installed()) entry = source::take_from_wheel(cache_, artifact);
    if (entry) {
      entries[i] = std::move(*entry);
    } else {
      missing.push_back(artifact);
      slots.push_back(i);
    }
  }
  if (missing.empty()) return entries;

  if (auto shared = load_shared(tree, trust)) {
    for (const auto slot : slots) entries[slot] = std::move((*shared)[slot]);
    return entries;
  }

  announce(tree, missing, trust);
  auto fresh = download(tree, missing, trust);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    entries[slots[i]] = std::move(fresh[i].entry);
    downloaded_[missing[i].label()] = fresh[i].bytes_read;
  }
  return entries;
}

std::optional<store::Entries> Supply::find_stored(const toolkit::Toolkit& toolkit,
                                                  const Trust& trust) const {
  store::Entries entries;
  for (std::size_t i = 0; i < toolkit.entries.size(); ++i) {
    auto entry = trust.find_entry(toolkit.tree.artifacts[i]);
    if (!entry) entry = store::open_entry(cache_, toolkit.entries[i]);
    if (!entry) return std::nullopt;
    entries.push_back(std::move(*entry));
  }
  return entries;
}

void Supply::repair_store(const toolkit::Toolkit& toolkit, const Trust& trust) {
  const auto is_damaged = [&](const store::EntryId& id) {
    return os::exists(cache_.store() / id.name()) && !store::open_entry(cache_, id);
  };
  if (std::ranges::none_of(toolkit.entries, is_damaged)) return;
  try {
    const auto cache_lock = lock_cache();
    get_entries(toolkit.tree, trust);
  } catch (const Error& error) {
    progress().warn(
        std::string("the toolkit is sound, but its damaged copy in the cache was not repaired: ") +
        error.what());
  }
}

void Supply::share(const Tree& tree, const store::Entries& entries) {
  if (!shared_ || std::ranges::any_of(entries, &store::EntryId::is_from_bundle, &store::Entry::id))
    return;
  if (options_.reinstall) shared_->replace_on_save();
  shared_->save(cache_, tree, entries, options_.threads());
}

}  // namespace minictk::install
