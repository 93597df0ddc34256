#include "minictk/install/prefix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/assembly.hpp"
#include "minictk/install/prefix_history.hpp"
#include "minictk/install/prefix_seal.hpp"
#include "minictk/install/prefix_use.hpp"
#include "minictk/toolkit/apply.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::install {
namespace {

using cuda::Tree;
using toolkit::Toolkit;

void warn_of_unlisted_files(const Path& prefix, const Supply& supply) {
  if (!supply.options().must_match_lock) return;
  const auto unlisted = recall_unlisted_files(prefix, supply.cache());
  if (unlisted.empty()) return;
  supply.progress().warn(
      fmt::format("{} came with {} file(s) that the lock does not pin, such as {}; if they are not "
                  "yours, remove them",
                  os::native(prefix), unlisted.size(), in_quotes(unlisted.front())));
}

}  // namespace

void Prefix::claim() {
  if (claim_) return;
  claim_.emplace(root() / toolkit::records_folder / "lock", assembler_of(root()),
                 supply_.progress());
  if (claim_->is_held()) toolkit::sweep_staging(root());
}

bool Prefix::would_disturb(const Tree& tree) const {
  const auto present = Toolkit::intended(root());
  return present && disturbs_a_build(present->tree, tree);
}

bool Prefix::would_wait(const Tree& tree) const {
  return would_disturb(tree) && !marks().try_exclude();
}

bool Prefix::is_unproved() const {
  if (!supply_.options().must_match_lock || !place_.may_have_come_with_project) return false;
  if (!is_known_sealed_) is_known_sealed_ = is_sealed(root(), supply_.cache());
  return !is_known_sealed_;
}

Trust Prefix::trust_for(const Tree& tree) const {
  const auto present = Toolkit::intended(root());
  return supply_.trust(tree, present ? present->entries : store::EntryIds());
}

Supply::Recover Prefix::recovery_by(PrefixEntries& own, const Tree& tree,
                                    const Trust& trust) const {
  const auto present = Toolkit::intended(root());
  if (!present || is_unproved()) return {};
  return [&, present = *present](const cuda::Artifact& artifact) {
    auto entry = own.recover(present, tree, artifact);
    return entry && trust.check_and_note(entry->id, artifact) ? entry : std::nullopt;
  };
}

std::optional<Toolkit> Prefix::find_sound(const Tree& tree, const Trust& trust) const {
  if (is_unproved()) return std::nullopt;
  return install::find_sound(root(), tree, trust, supply_);
}

std::optional<Tree> Prefix::tree_for(const Tree& wanted) const {
  if (place_.kind == Place::Kind::named_prefix) return wanted;
  const auto present = Toolkit::intended(root());

  if (place_.kind == Place::Kind::borrowed_prefix) {
    auto serving = present ? grown_to_serve(present->tree, wanted) : std::nullopt;
    if (serving && find_sound(*serving, trust_for(*serving))) return serving;
    supply_.progress().warn(fmt::format(
        "using the cache, since the prefix of minictk.toml lies outside the project and was not "
        "made for it; `minictk fetch --prefix {}` changes it, and gives it to this project",
        toolkit::shell_word(os::native(root()))));
    return std::nullopt;
  }

  if (!present || present->tree.key() == wanted.key() || !would_wait(wanted)) return wanted;
  if (auto grown = grown_to_serve(present->tree, wanted)) return grown;
  if (!marks().is_marked_by_ancestor().value_or(place_.is_active)) return wanted;
  supply_.progress().warn(fmt::format(
      "using the cache, since the command that started this one is using {}, which holds {}",
      os::native(root()), present->tree.description()));
  return std::nullopt;
}

Downloads Prefix::forecast(const Tree& tree) const {
  const auto trust = trust_for(tree);
  if (find_sound(tree, trust)) return {};
  if (would_wait(tree))
    supply_.progress().note("note: this change must wait for a command that is using " +
                            os::native(root()));
  PrefixEntries own(root());
  return supply_.forecast(tree, trust, recovery_by(own, tree, trust));
}

void Prefix::try_to_prove(const Tree& tree) {
  const auto present = is_unproved() ? Toolkit::open(root()) : std::nullopt;
  if (!present || present->tree.key() != tree.key()) return;
  supply_.progress().note(fmt::format(
      "note: this cache did not fill {}, so --locked compares it with the lock's archives",
      os::native(root())));
  const auto cache_lock = supply_.lock_cache();
  const auto entries = supply_.get_entries(tree, supply_.trust(tree));
  if (!is_as_planned(root(), toolkit::plan_tree(tree, entries, read_whole))) return;
  seal(root(), supply_.cache());
  is_known_sealed_ = true;
  note_unlisted_files(root(), supply_.cache());
}

std::optional<Toolkit> Prefix::install(const Tree& wanted) {
  // That writes nothing to the prefix, so it serves a user who may only read it.
  if (!supply_.options().reinstall) try_to_prove(wanted);
  if (!claim_) {
    const auto tree = tree_for(wanted);
    if (!tree) return std::nullopt;
    if (auto toolkit = use_unchanged(*tree)) return toolkit;
    if (place_.kind == Place::Kind::borrowed_prefix) return std::nullopt;
    claim();
  }

  // A named prefix keeps its claim, since its tree may rest on what it held.
  auto if_in_use = place_.kind == Place::Kind::named_prefix ? IfInUse::wait : IfInUse::give_up;
  // Asked each time, since a change or a build may have come meanwhile.
  while (const auto tree = tree_for(wanted)) {
    if (auto toolkit = bring_to(*tree, if_in_use)) {
      toolkit->in_use = marks().mark();
      return toolkit;
    }
    if (tree_for(wanted) != tree) continue;
    claim_.reset();
    marks().exclude(supply_.options().timeout);
    claim();
    if_in_use = IfInUse::wait;
  }
  return std::nullopt;
}

Toolkit Prefix::assemble(const Tree& tree, const store::Entries& entries) {
  auto excluded =
      would_disturb(tree) ? marks().exclude(supply_.options().timeout) : Toolkit::Locks();
  PrefixEntries own(root());
  auto toolkit = change(tree, entries, own);
  excluded.clear();
  toolkit.in_use = marks().mark();
  return toolkit;
}

std::optional<Toolkit> Prefix::use_unchanged(const Tree& tree) {
  if (!os::exists(toolkit::stamp_path(root()))) return std::nullopt;
  auto in_use = marks().mark();
  const auto trust = trust_for(tree);
  auto toolkit = find_sound(tree, trust);
  if (!toolkit) return std::nullopt;
  if (place_.kind != Place::Kind::borrowed_prefix && can_update(*toolkit, trust, supply_))
    return std::nullopt;
  toolkit->in_use = std::move(in_use);
  return ready(std::move(*toolkit), trust);
}

std::optional<Toolkit> Prefix::bring_to(const Tree& tree, IfInUse if_in_use) {
  const auto trust = trust_for(tree);
  PrefixEntries own(root());
  if (auto toolkit = find_sound(tree, trust)) {
    const auto assemble = [&](const store::Entries& entries) { return change(tree, entries, own); };
    if (can_update(*toolkit, trust, supply_))
      toolkit = updated(std::move(*toolkit), trust, supply_, assemble);
    return ready(std::move(*toolkit), trust);
  }

  const auto cache_lock = supply_.lock_cache();
  const auto entries = supply_.get_entries(tree, trust, recovery_by(own, tree, trust));
  auto excluded = would_disturb(tree) ? marks().try_exclude() : Toolkit::Locks();
  if (!excluded && if_in_use == IfInUse::give_up) return std::nullopt;
  if (!excluded) excluded = marks().exclude(supply_.options().timeout);
  auto toolkit = change(tree, entries, own);
  excluded.reset();
  if (own.has_recovered_any()) return ready(std::move(toolkit), trust);
  supply_.share(tree, entries);
  return toolkit;
}

Toolkit Prefix::change(const Tree& tree, const store::Entries& entries, PrefixEntries& own) {
  auto& progress = supply_.progress();
  const auto& cache = supply_.cache();
  const auto& options = supply_.options();
  const auto read = [&](const Path& file) { return own.read_and_keep(file); };
  auto [toolkit, plan, policy] = plan_assembly(root(), tree, entries, read, options, progress);
  own.redirect(plan);

  if (place_.owner && !belongs_to_project(root(), *place_.owner)) {
    progress.warn(fmt::format("minictk.toml puts the toolkit outside the project, in {}",
                              os::native(root())));
    give_to_project(root(), *place_.owner);
  }

  const bool was_unproved = is_unproved();
  const bool was_sealed = place_.may_have_come_with_project && is_sealed(root(), cache);
  const bool is_new = place_.may_have_come_with_project && !os::exists(root() / "version.json");
  policy.replace_all |= was_unproved || is_new;
  // A first seal vouches for every file, so each must come from the store now.
  const bool is_all_from_store = policy.replace_all && !own.has_recovered_any();
  recall_history(place_, plan, cache);
  toolkit::apply(toolkit, plan, policy, options.threads(), progress);

  hide_from_git(place_);
  extend_history(place_, cache);
  if (place_.may_have_come_with_project && (was_sealed || is_all_from_store)) seal(root(), cache);
  const bool is_first_seal = place_.may_have_come_with_project && !was_sealed && is_all_from_store;
  if (was_unproved || is_new || is_first_seal) note_unlisted_files(root(), cache);
  warn_of_unlisted_files(root(), supply_);
  try {
    own.record(toolkit, entries, plan);
  } catch (const Error& error) {
    // It would only have spared a download.
    progress.detail(error.what());
  }
  return toolkit;
}

Toolkit Prefix::ready(Toolkit toolkit, const Trust& trust) {
  toolkit.note_use();
  warn_of_unlisted_files(root(), supply_);
  hide_from_git(place_);
  if (supply_.options().check_every_file) supply_.repair_store(toolkit, trust);
  return toolkit;
}

}  // namespace minictk::install
