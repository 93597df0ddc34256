#include "minictk/select/locate.hpp"

#include "minictk/cuda/installed.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/install/prefix_use.hpp"
#include "minictk/install/use_marks.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/in_use.hpp"
#include "minictk/select/named_prefix.hpp"
#include "minictk/select/on_demand.hpp"
#include "minictk/select/place.hpp"
#include "minictk/select/requested.hpp"

namespace minictk::select {
namespace {

using install::Place;
using toolkit::Toolkit;

Toolkit unassembled(cuda::Tree tree) { return {Path(), std::move(tree)}; }

Toolkit::Locks mark_in_use(Context& context, const Path& root) {
  return install::UseMarks(root, Place::Kind::named_prefix, context.cache(), context.progress())
      .mark();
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

Toolkit obtain(Context& context, Intent intent) {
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
  with_prefix_or_request(context, [&](const cuda::Tree& tree) {
    toolkit =
        installer.install(with_subset_digests(tree, context.decision()),
                          intent != Intent::examine ? libraries_for(context, tree) : cuda::Trees());
  });
  return toolkit;
}

bool has_all_of(const cuda::Tree& present, const cuda::Tree& wanted) {
  const auto grown = install::grown_to_serve(present, wanted);
  return present.subset == wanted.subset && grown && grown->key() == present.key();
}

struct Look {
  Toolkit toolkit;
  // It would take no download, no change to a prefix, and no new folder outside the project.
  bool is_free_to_assemble = false;
};

// Downloads no archive, and changes no folder.
Look look_for(Context& context) {
  const auto place = find_place(context);
  const install::Installer installer(place, context.supply());
  auto named = open_named_prefix(context);
  if (named && !installer.is_prefix_unproved()) return {std::move(*named)};

  const auto& decision = context.decision();
  auto [root, tree, downloads] = installer.forecast(
      named ? with_subset_digests(named->tree, decision) : requested_tree(context, decision));
  const auto present = Toolkit::open(root);
  const bool is_prefix = root == place.prefix;
  const bool is_there = present && has_all_of(present->tree, tree);
  if (is_there && !(is_prefix && installer.is_prefix_unproved())) return {*present};

  // A shell may be using what the prefix holds now, and has no way to say so.
  const bool would_change_prefix = is_prefix && present && present->tree.key() != tree.key();
  const bool would_leave_project = is_prefix && place.owner && !present;
  return {unassembled(std::move(tree)),
          downloads.empty() && !would_change_prefix && !would_leave_project};
}

Toolkit to_examine(Context& context) {
  auto [toolkit, is_free_to_assemble] = look_for(context);
  if (is_free_to_assemble) return obtain(context, Intent::examine);
  if (!toolkit.root.text().empty()) toolkit.in_use = mark_in_use(context, toolkit.root);
  return std::move(toolkit);
}

Toolkit to_mention(Context& context) {
  if (const auto prefix = context.prefix()) {
    auto toolkit = Toolkit::open(*prefix).value_or(Toolkit());
    warn_of_changed_wheels(context, toolkit.tree);
    return toolkit;
  }
  try {
    return look_for(context).toolkit;
  } catch (const Error& error) {
    context.progress().detail(error.what());
    return {};
  }
}

// Of a prefix that is only named, just the root and the release are known.
Toolkit to_describe(Context& context) {
  const auto& settings = context.settings();
  if (!context.prefix()) return obtain(context, Intent::describe);
  if (!settings.name_a_toolkit() && subset_of(settings.subsets) == Subset::all) {
    if (auto toolkit = open_named_prefix(context)) return std::move(*toolkit);
  }
  const auto& prefix = settings.prefix;
  const auto root =
      os::is_windows && prefix.starts_with('/') ? Path(prefix) : context.path_of(prefix);

  const auto& decision = context.decision();
  if (decision.needs_no_component) return {root, requested_tree(context, decision)};
  cuda::Tree tree{.version = {}, .platform = decision.platform, .subset = decision.subset};
  if (!decision.asked.is_empty())
    tree.version = request_for(decision, decision.platform).cuda.start;
  // The variables need only the first two numbers, which may spare reading a manifest.
  if (tree.version.size() < 2) tree.version = requested_tree(context, decision).version;
  if (decision.spec.means_torch())
    tree = cuda::with_installed(
        tree, {.cuda = {}, .platform = tree.platform, .beside_torch = cuda::BesideTorch()});
  return {root, std::move(tree)};
}

Toolkit requested_toolkit(Context& context, Intent intent) {
  switch (intent) {
    case Intent::examine: return to_examine(context);
    case Intent::mention: return to_mention(context);
    case Intent::describe: return to_describe(context);
    case Intent::use:
    case Intent::test: break;
  }
  auto toolkit = obtain(context, intent);
  if (context.prefix()) warn_if_the_project_differs(context, toolkit);
  return toolkit;
}

// A --prefix that holds a toolkit needs no project, so a mistake there does not keep it from use.
const Decision& decision_for_locating(Context& context) {
  try {
    return context.decision();
  } catch (const Error& error) {
    const auto prefix = context.prefix();
    if (!prefix || context.settings().name_a_toolkit() || !Toolkit::open(*prefix)) throw;
    context.progress().warn(error.what());
    return context.decide_without_files();
  }
}

}  // namespace

Located locate(Context& context, Intent intent) {
  const auto in_use =
      looks_at_what_is_in_use(intent) ? find_in_use(context.variables(), context.cache()) : InUse();
  if ((in_use.is_any_active || in_use.last_run) && !context.settings().name_a_toolkit())
    context.detect_only_if_asked();

  const auto& decision = decision_for_locating(context);

  auto meant = which_is_meant(decision, in_use, intent);
  if (meant == Meant::requested) {
    Located located{requested_toolkit(context, intent)};
    located.is_used_through_run = in_use.last_run && in_use.last_run->root == located.toolkit.root;
    if (!context.prefix())
      meant = which_stands_in(located.toolkit.tree, located.is_there(), decision, in_use, intent);
    if (meant == Meant::requested) return located;
  }

  auto toolkit = (meant == Meant::active ? in_use.active : in_use.last_run).value_or(Toolkit());
  if (intent == Intent::mention) return {std::move(toolkit)};
  if (meant == Meant::last_run)
    context.progress().note("examining the toolkit of the last `minictk run` here: " +
                            toolkit.tree.summary());
  toolkit.in_use = mark_in_use(context, toolkit.root);
  return {std::move(toolkit), meant == Meant::last_run};
}

}  // namespace minictk::select
