#include "minictk/select/locate.hpp"

#include <fmt/format.h>

#include "minictk/install/prefix_use.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/requested.hpp"
#include "minictk/toolkit/environment.hpp"

namespace minictk::select {
namespace {

using install::Place;
using toolkit::Toolkit;

bool is_what_the_lock_pins(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.decision();
  const auto& present = toolkit.tree;
  warn_of_missing_lock(context, decision);
  auto pinned = trees_to_pin(context, decision, {present.platform}).front();
  if (!includes(present.subset, decision.subset)) return false;
  pinned.subset = present.subset;
  return pinned.key() == present.key() &&
         install::Trust(context.cache(), context.sources().mirrors(), pinned, toolkit.entries)
             .check_and_note(toolkit.entries);
}

bool has_what_is_asked(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.decision();
  if (toolkit.tree.is_beside_torch && decision.spec.means_torch())
    return serves_beside_torch(toolkit, requested_tree(context, decision));
  if (!is_served_by(decision, toolkit.tree)) return false;
  return !context.settings().name_a_lock() || is_what_the_lock_pins(context, toolkit);
}

void require_what_is_named(Context& context, const Toolkit& toolkit) {
  if (!context.settings().name_a_toolkit() || has_what_is_asked(context, toolkit)) return;
  throw Error(ErrorKind::request,
              fmt::format("{} holds {}, which is not what was asked for", os::native(toolkit.root),
                          toolkit.tree.description()),
              "give --prefix alone to use it as it is, or change it with `minictk fetch --prefix`");
}

bool has_all_of(const cuda::Tree& present, const cuda::Tree& wanted) {
  const auto grown = install::grown_to_serve(present, wanted);
  return present.subset == wanted.subset && grown && grown->key() == present.key();
}

// An image may have its lock in /, which is no repository.
bool lies_in_project(const Path& prefix, const Path& lock_path) {
  const auto project = lock_path.parent();
  return project != project.parent() && os::is_within(prefix, project);
}

bool is_aside_from_project(const Decision& decision) {
  const auto& settings = decision.facts.settings;
  if (!settings.programs.empty()) return true;
  return !row_of(subset_of(settings.subsets)).is_for_builds &&
         subset_of(decision.facts.file.subsets) != decision.subset;
}

std::optional<Toolkit> find_active(const os::Variables& variables) {
  const auto root = variables.get(toolkit::active_root);
  return root.empty() ? std::nullopt : Toolkit::open(os::absolute(root));
}

std::optional<Toolkit> use_named_prefix(Context& context, const Path& prefix) {
  if (!Toolkit::open(prefix)) return std::nullopt;
  // Read again once it is marked, since until then it may change.
  auto in_use = mark_in_use(context, prefix);
  auto toolkit = open_named_prefix(context);
  if (!toolkit) return std::nullopt;
  if (!toolkit->spot_check_and_restore_metadata())
    throw Error(ErrorKind::untrusted, "the toolkit at " + os::native(prefix) + " is damaged",
                "repair it by running the `minictk fetch` that made it");
  toolkit->in_use = std::move(in_use);
  toolkit->note_use();
  return toolkit;
}

}  // namespace

Toolkit::Locks mark_in_use(Context& context, const Path& root) {
  return install::UseMarks(root, Place::Kind::named_prefix, context.cache(), context.progress())
      .mark();
}

std::optional<Place> project_place(Context& context) {
  const auto& facts = context.decision().facts;
  if (facts.file.prefix.empty()) return std::nullopt;
  const auto project = facts.lock_path.parent();
  const bool is_relative = !is_absolute(context.with_home_expanded(facts.file.prefix));
  auto place =
      Place::of_project(context.path_in_project(facts.file.prefix, project), project, is_relative);
  place.is_active = context.variables().get(toolkit::active_root) == os::native(place.prefix);
  return place;
}

Place find_place(Context& context) {
  if (const auto prefix = context.prefix()) {
    const bool is_in_project =
        context.settings().locked && lies_in_project(*prefix, context.lock_path());
    return {Place::Kind::named_prefix, *prefix, is_in_project};
  }
  // The project's one root is for this machine's toolkit.
  if (context.decision().platform != context.machine()) return {};
  // A build there would lose its headers to a command that only runs something.
  if (is_aside_from_project(context.decision())) return {};
  return project_place(context).value_or(Place());
}

std::optional<Toolkit> open_named_prefix(Context& context) {
  const auto prefix = context.prefix();
  auto toolkit = prefix ? Toolkit::open(*prefix) : std::nullopt;
  if (!toolkit) return std::nullopt;
  warn_of_changed_wheels(context, toolkit->tree);
  require_what_is_named(context, *toolkit);
  return toolkit;
}

bool means_the_active_toolkit(Context& context) {
  return !context.prefix() && context.decision().spec.is_empty() && !context.decision().loads;
}

Location locate(Context& context) {
  if (means_the_active_toolkit(context)) {
    if (auto active = find_active(context.variables())) return {active->tree, std::move(active)};
  }
  const auto place = find_place(context);
  const install::Installer installer(place, context.supply());
  auto named = open_named_prefix(context);
  if (named && !installer.is_prefix_unproved()) return {named->tree, std::move(named)};

  const auto& decision = context.decision();
  auto [root, tree, downloads] = installer.forecast(
      named ? with_subset_digests(named->tree, decision) : requested_tree(context, decision));
  const auto present = Toolkit::open(root);
  const bool is_prefix = root == place.prefix;
  const bool is_there = present && has_all_of(present->tree, tree);
  if (is_there && !(is_prefix && installer.is_prefix_unproved())) return {std::move(tree), present};

  // A shell may be using what the prefix holds now, and has no way to say so.
  const bool would_change_prefix = is_prefix && present && present->tree.key() != tree.key();
  const bool would_leave_project = is_prefix && place.owner && !present;
  return {std::move(tree), std::nullopt,
          downloads.empty() && !would_change_prefix && !would_leave_project};
}

std::optional<Toolkit> find_present(Context& context) {
  if (const auto prefix = context.prefix()) {
    auto toolkit = Toolkit::open(*prefix);
    if (toolkit) warn_of_changed_wheels(context, toolkit->tree);
    return toolkit;
  }
  try {
    auto location = locate(context);
    // `provides --cuda 12.9` under `run --cuda 12.9 --with cublas` speaks of that toolkit.
    auto active = find_active(context.variables());
    if (active && active->tree.is_same_release_as(location.tree)) return active;
    return std::move(location.toolkit);
  } catch (const Error& error) {
    context.progress().detail(error.what());
    return std::nullopt;
  }
}

Location locate_and_assemble(Context& context) {
  auto location = locate(context);
  if (location.toolkit)
    location.toolkit->in_use = mark_in_use(context, location.toolkit->root);
  else if (location.is_free_to_assemble)
    location.toolkit = obtain(context);
  return location;
}

void with_located(Context& context, const std::function<void(const cuda::Tree&)>& use) {
  const auto prefix = context.prefix();
  const auto present = prefix ? Toolkit::intended(*prefix) : std::nullopt;
  if (!present) {
    with_requested_tree(context, context.decision(), use);
    return;
  }
  warn_of_changed_wheels(context, present->tree);
  require_what_is_named(context, *present);
  use(present->tree);
}

Toolkit obtain(Context& context) {
  const auto place = find_place(context);
  install::Installer installer(place, context.supply());
  if (const auto prefix = context.prefix()) {
    const bool must_be_proved = place.may_have_come_with_project && Toolkit::open(*prefix);
    if (!must_be_proved) {
      if (auto toolkit = use_named_prefix(context, *prefix)) return std::move(*toolkit);
      // Another run may have been changing the prefix, and have finished or been stopped since.
      installer.claim_prefix();
    }
  }
  Toolkit toolkit;
  with_located(context, [&](const cuda::Tree& tree) {
    toolkit = installer.install(with_subset_digests(tree, context.decision()));
  });
  return toolkit;
}

void warn_if_the_project_differs(Context& context, const Toolkit& toolkit) {
  try {
    if (project::ProjectFile::read_beside(context.lock_path()).spec.is_empty() ||
        has_what_is_asked(context, toolkit))
      return;
    context.progress().warn(
        fmt::format("minictk.toml asks for something else than {} holds, which is {}",
                    os::native(toolkit.root), toolkit.tree.description()));
  } catch (const Error& error) {
    context.progress().warn(error.what());
  }
}

}  // namespace minictk::select
