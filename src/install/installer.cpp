#include "minictk/install/installer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/bundle.hpp"
#include "minictk/install/pipeline.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/source/artifacts.hpp"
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

std::string assembler_of(const Path& root) {
  return "another minictk that is assembling " + os::native(root);
}

bool loses_unverified_entry(const Toolkit& earlier, const Toolkit& next) {
  return std::ranges::any_of(earlier.entries, [&](const store::EntryId& id) {
    return !id.is_verified() && std::ranges::count(next.entries, id) == 0;
  });
}

Path prefix_use_lock(const Path& root) { return root / toolkit::records_folder / "in-use"; }

// Adding to a tree, or mending it, harms no build that runs on it.
bool takes_away(const Selection& earlier, const Selection& next) {
  return !includes(next.subset, earlier.subset) ||
         std::ranges::any_of(earlier.artifacts, [&](const cuda::Artifact& artifact) {
           const auto* kept = next.find(artifact.label());
           return kept == nullptr || kept->sha256 != artifact.sha256;
         });
}

std::string read_whole(const Path& file) { return os::read_file(file).value_or(""); }

}  // namespace

unsigned Installer::threads() const { return options_.jobs ? *options_.jobs : os::usable_cores(); }

Path Installer::root_for(const Selection& selection) const {
  return options_.prefix.value_or(cache_.toolkits() / selection.key());
}

void Installer::check_place() const {
  const auto& prefix = options_.prefix;
  toolkit::refuse_unusable_root(prefix.value_or(cache_.root()), os::is_windows);
  if (!prefix) return;
  if ((cache_.root() / "").text().starts_with((*prefix / "").text())) {
    throw Error(ErrorKind::request, "the cache lies inside the prefix",
                "name separate folders with --prefix and --cache-dir");
  }
  toolkit::refuse_foreign_prefix(*prefix);
}

void Installer::claim_place() {
  if (prefix_lock_) return;
  check_place();
  if (!options_.prefix) return;
  const auto& root = *options_.prefix;
  prefix_lock_.emplace(root / toolkit::records_folder / "lock", assembler_of(root), progress_);
  if (prefix_lock_->is_held()) toolkit::sweep_staging(root);
}

std::optional<Toolkit> Installer::find_sound(const Selection& selection) const {
  auto toolkit = options_.reinstall ? std::nullopt : Toolkit::open(root_for(selection));
  if (!toolkit || toolkit->selection.key() != selection.key() ||
      (options_.copy && !toolkit->is_copied))
    return std::nullopt;
  const Trust trust(cache_, mirrors_, selection,
                    options_.prefix ? toolkit->entries : store::EntryIds());
  if (!trust.check_and_note(toolkit->entries)) return std::nullopt;
  if (!options_.check_every_file)
    return toolkit->spot_check_and_restore_metadata() ? toolkit : std::nullopt;
  if (const auto damaged = toolkit->find_damage(store::Depth::quick); !damaged.empty()) {
    progress_.note(fmt::format("{} damaged or missing file(s) to repair, such as {}",
                               damaged.size(), damaged.front()));
    return std::nullopt;
  }
  for (std::size_t i = 0; i < selection.artifacts.size(); ++i) {
    if (toolkit->entries[i].is_verified()) continue;
    const auto best = trust.find_entry(selection.artifacts[i]);
    if (best && best->id != toolkit->entries[i]) return std::nullopt;
  }
  return toolkit;
}

Trust Installer::trust_for(const Selection& selection) const {
  const auto earlier = options_.prefix ? Toolkit::intended(*options_.prefix) : std::nullopt;
  return {cache_, mirrors_, selection, earlier ? earlier->entries : store::EntryIds()};
}

Downloads Installer::plan_downloads(const Selection& selection) const {
  Downloads downloads;
  if (find_sound(selection)) return downloads;
  const auto trust = trust_for(selection);
  for (const auto& artifact : selection.artifacts) {
    if (artifact.is_archive() && (options_.reinstall || !trust.find_entry(artifact)))
      downloads[artifact.label()] = artifact.size;
  }
  return downloads;
}

std::optional<store::Entries> Installer::load_shared(const Selection& selection) {
  auto entries =
      shared_ && !options_.reinstall ? shared_->load(cache_, selection, threads()) : std::nullopt;
  if (!entries) return std::nullopt;
  store::EntryIds ids;
  for (const auto& entry : *entries) ids.push_back(entry.id);
  if (trust_for(selection).check_and_note(ids)) return entries;
  shared_->replace_on_save();
  progress_.warn("going on without the shared cache: its files are not those that the lock pins");
  return std::nullopt;
}

store::Entries Installer::gather(const Selection& selection) {
  const bool reinstall = options_.reinstall;
  const auto trust = trust_for(selection);
  store::Entries entries(selection.artifacts.size());
  std::vector<cuda::Artifact> missing;
  std::vector<std::size_t> slots;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (auto entry = reinstall ? std::nullopt : trust.find_entry(selection.artifacts[i])) {
      entries[i] = std::move(*entry);
      continue;
    }
    if (auto entry = source::take_if_installed(selection.artifacts[i], cache_)) {
      entries[i] = std::move(*entry);
      continue;
    }
    missing.push_back(selection.artifacts[i]);
    slots.push_back(i);
    bytes += missing.back().size;
  }
  if (missing.empty()) return entries;
  if (auto shared = load_shared(selection)) {
    for (const auto slot : slots) entries[slot] = std::move((*shared)[slot]);
    return entries;
  }
  const bool has_parts = std::ranges::any_of(
      missing, [&](const auto& artifact) { return trust.may_read_ranges(artifact); });
  progress_.note(fmt::format("CUDA {} for {}: fetching {} of {} components, {}{}",
                             selection.cuda.label(), selection.platform.name, missing.size(),
                             entries.size(), has_parts ? "parts of " : "", human_size(bytes)));
  auto fresh = download_and_unpack(
      mirrors_, cache_, missing,
      {.selection = selection, .trust = &trust, .replace = reinstall, .threads = threads()});
  for (std::size_t i = 0; i < slots.size(); ++i) {
    entries[slots[i]] = std::move(fresh[i].entry);
    downloaded_[missing[i].label()] = fresh[i].bytes_read;
  }
  return entries;
}

// The tree is sound, so a store that cannot be mended now is no reason to fail.
void Installer::heal_store(const Toolkit& toolkit) {
  const auto is_damaged = [&](const store::EntryId& id) {
    return os::exists(cache_.store() / id.name()) && !store::open_entry(cache_, id);
  };
  if (std::ranges::none_of(toolkit.entries, is_damaged)) return;
  try {
    const auto whole = cache_.lock_whole(Mode::shared, progress_);
    gather(toolkit.selection);
  } catch (const Error& error) {
    progress_.warn(
        std::string("the toolkit is sound, but its damaged copy in the store was not repaired: ") +
        error.what());
  }
}

Toolkit Installer::build(const Selection& selection, const store::Entries& entries,
                         const Options& options) const {
  const auto plan = toolkit::plan_tree(selection, entries, read_whole);
  for (const auto& warning : plan.warnings) progress_.warn(warning);
  for (const auto& label : plan.without_stub)
    progress_.note(fmt::format("note: {} has no stub, so it keeps its real library", label));
  const auto root = options.prefix.value_or(cache_.toolkits() / selection.key());
  Toolkit toolkit{.root = root,
                  .selection = selection,
                  .is_copied = options.copy,
                  .mended = plan.mended,
                  .probes = plan.probes};
  for (const auto& entry : entries) {
    toolkit.entries.push_back(entry.id);
    os::touch(entry.folder / "receipt");
  }
  os::Lock lock;
  if (!options.prefix) {
    cache_.prepare();
    lock = os::Lock::wait(cache_.lock(selection.key()), Mode::exclusive, assembler_of(root),
                          progress_);
  }

  toolkit::Policy policy{.replace_all = options.reinstall, .owns_everything = !options.prefix};
  if (const auto earlier = Toolkit::intended(root)) {
    if (options.prefix && takes_away(earlier->selection, selection))
      lock = os::Lock::wait(prefix_use_lock(root), Mode::not_in_use,
                            "a command that is using " + os::native(root), progress_,
                            os::Cancellation(), options.timeout);
    toolkit.is_copied |= earlier->is_copied;
    // Files give way to better proved ones even where their XXH3 agree, which can be forged.
    policy.replace_all |= earlier->layout < Toolkit::current_layout ||
                          toolkit.is_copied != earlier->is_copied ||
                          loses_unverified_entry(*earlier, toolkit);
  }
  policy.copy = toolkit.is_copied;
  if (options.prefix || os::exists(root)) {
    toolkit::apply(toolkit, plan, policy, threads(), progress_);
    return toolkit;
  }
  if (lock.is_held()) cache_.sweep_staging(selection.key());
  const os::Scratch staging(cache_.staging() / selection.key());
  auto staged = toolkit;
  staged.root = staging.path();
  toolkit::apply(staged, plan, policy, threads(), progress_);
  // Where there are no locks another process may win, with the same tree.
  os::rename(staging.path(), root);
  return toolkit;
}

// The tree serves as it is, so this downloads nothing and fails nothing.
void Installer::update_layout(Toolkit& toolkit) {
  try {
    claim_place();
    const auto whole = cache_.lock_whole(Mode::shared, progress_);
    store::Entries entries;
    for (const auto& id : toolkit.entries) {
      auto entry = store::open_entry(cache_, id);
      if (!entry) return;
      entries.push_back(std::move(*entry));
    }
    toolkit = build(toolkit.selection, entries, options_);
  } catch (const Error& error) {
    if (!Toolkit::open(toolkit.root)) throw;
    progress_.detail(error.what());
  }
}

void Installer::hide_from_git() const {
  if (options_.prefix && options_.is_projects && !os::exists(*options_.prefix / ".gitignore"))
    os::write_file(*options_.prefix / ".gitignore", "*\n");
}

std::shared_ptr<os::Lock> Installer::hold(const Path& root) const {
  const auto real = os::real_path(root).value_or(root);
  const bool is_cached =
      real.parent() == os::real_path(cache_.toolkits()) || root.parent() == cache_.toolkits();
  return std::make_shared<os::Lock>(
      os::Lock::wait(is_cached ? cache_.use_lock(real.name()) : prefix_use_lock(root), Mode::in_use,
                     "another minictk to finish with " + os::native(root), progress_));
}

Toolkit Installer::install(const Selection& selection) {
  refuse_foreign_platform(selection);
  check_place();
  // A prefix is held last, since changing it may take that lock alone.
  auto in_use = options_.prefix ? nullptr : hold(root_for(selection));
  auto toolkit = make_exist(selection);
  toolkit.in_use = in_use ? in_use : hold(toolkit.root);
  if (!options_.prefix || prefix_lock_ || find_sound(selection)) return toolkit;
  toolkit.in_use.reset();
  claim_place();
  return install(selection);
}

Toolkit Installer::make_exist(const Selection& selection) {
  auto sound = find_sound(selection);
  if (!sound && options_.prefix && !prefix_lock_) {
    claim_place();
    sound = find_sound(selection);
  }
  if (auto toolkit = std::move(sound)) {
    if (toolkit->layout < Toolkit::current_layout) update_layout(*toolkit);
    toolkit->note_use();
    hide_from_git();
    // A stamp keeps no reasons, origins or pins.
    toolkit->selection = selection;
    if (options_.check_every_file) heal_store(*toolkit);
    return std::move(*toolkit);
  }
  const auto whole = cache_.lock_whole(Mode::shared, progress_);
  const auto entries = gather(selection);
  auto toolkit = build(selection, entries, options_);
  hide_from_git();
  if (shared_ && options_.reinstall) shared_->replace_on_save();
  if (shared_ && !toolkit.rests_on_a_bundle()) shared_->save(cache_, selection, entries, threads());
  return toolkit;
}

Toolkit Installer::restore(const Path& bundle) {
  claim_place();
  if (!os::exists(bundle) || os::is_folder(bundle))
    throw Error(ErrorKind::unavailable, "there is no file " + os::native(bundle),
                "name a bundle made by `minictk pack`");
  const auto whole = cache_.lock_whole(Mode::shared, progress_);
  auto [selection, entries] = restore_bundle(cache_, bundle, BundleSource::user, threads());
  refuse_foreign_platform(selection);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& artifact = selection.artifacts[i];
    if (auto verified =
            store::find_entry(cache_, artifact.sha256, selection.least_subset_of(artifact)))
      entries[i] = std::move(*verified);
  }
  // The cache's own tree is what lets the same request be answered offline.
  // Holding each makes its lock, for users who may not write there.
  if (options_.prefix) hold(build(selection, entries, {}).root);
  auto toolkit = build(selection, entries, options_);
  toolkit.in_use = hold(toolkit.root);
  return toolkit;
}

void Installer::pack(const Selection& selection, const Path& bundle) {
  const auto whole = cache_.lock_whole(Mode::shared, progress_);
  write_bundle(selection, gather(selection), bundle, threads());
}

}  // namespace minictk::install
