#include "minictk/select/project_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "minictk/cuda/stated_versions.hpp"
#include "minictk/install/subset_digests.hpp"
#include "minictk/project/edit.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/lock_update.hpp"
#include "minictk/select/place.hpp"
#include "minictk/select/requested.hpp"
#include "minictk/select/tools.hpp"
#include "minictk/source/conda/components.hpp"

namespace minictk::select {
namespace {

using project::project_file_beside;
using Edit = std::function<std::string(std::string text, const std::string& origin)>;

os::TransientLock keep_other_writers_out(const Path& lock_path, Progress& progress) {
  return {lock_path + ".writing", "another minictk that is writing the lock", progress};
}

std::string read_project_text(const Path& lock_path) {
  const auto path = project_file_beside(lock_path);
  auto text = os::read_file(path, project::most_project_bytes);
  if (!text)
    throw Error(ErrorKind::request, "there is no minictk.toml in this folder or above it",
                "make one with `minictk init`");
  // Any file that is empty, or has only comments, would pass for a project file.
  if (!os::is_within(path, path.parent()) &&
      project::ProjectFile::parse(*text, os::native(path)).spec.is_empty())
    throw Error(ErrorKind::request,
                os::native(path) + " is a link to a file outside the project that names no toolkit",
                "replace the link by a file");
  return std::move(*text);
}

void download_for_digests(Context& context, const std::vector<Subset>& subsets, cuda::Tree& tree) {
  try {
    install::add_subset_digests(context.sources().mirrors(), context.cache(), subsets, tree,
                                context.threads());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable) throw;
    context.progress().warn(fmt::format(
        "{}; until `minictk lock --{}` can read them, the archives for {} are fetched whole",
        error.what(), row_of(subsets.front()).name, tree.platform.name));
  }
}

LockUpdate plan_update(Context& context, const Decision& decision) {
  const auto& settings = decision.facts.settings;
  auto next = next_lock(decision, trees_to_pin(context, decision, platforms_to_lock(decision)));
  for (const auto& tree : next.trees) {
    for (auto& tool : named_tools(context, decision, tree)) {
      if (next.find_tool(tool.kind, tool.platform) == nullptr)
        next.tools.push_back(std::move(tool));
    }
  }
  const auto to_digest = subsets_to_digest(decision);
  for (auto& tree : next.trees) {
    if (!to_digest.empty() && !settings.dry_run) download_for_digests(context, to_digest, tree);
    if (!settings.locked)
      install::add_digests_of_stored_files(context.cache(), tree, context.threads());
  }

  const auto has_digests = [&](Subset subset) { return next.has_all_digests_of(subset); };
  const bool would_add_digests = settings.dry_run && !std::ranges::all_of(to_digest, has_digests);
  const bool is_needed = would_add_digests || !is_up_to_date(decision, next);
  if (is_needed && settings.locked)
    throw Error(ErrorKind::request, os::native(decision.facts.lock_path) + " would change",
                "run the command without --locked");
  return {.path = decision.facts.lock_path,
          .earlier = decision.facts.lock,
          .next = std::move(next),
          .is_needed = is_needed,
          .subset = is_on(decision.switches, Subset::slim) ? Subset::slim : Subset::all};
}

// A link stays a link. But one that came with the project could lead to any file of the user's, so
// outside the project only a file that has been read as a lock is written.
Path destination_of_lock(const LockUpdate& update) {
  const auto real = os::real_path(update.path);
  return real && (update.earlier || os::is_within(*real, update.path.parent())) ? *real
                                                                                : update.path;
}

void write(const LockUpdate& update, Progress& progress) {
  std::optional<os::Replacement> lock;
  std::optional<os::Replacement> file;
  const auto prepare = [&](auto& replacement, const Path& path, const std::string& text) {
    if (!os::is_within(path.parent(), update.path.parent()))
      progress.warn("following a link out of the project, to write " + os::native(path));
    replacement.emplace(path, text);
  };
  if (update.is_needed) prepare(lock, destination_of_lock(update), update.next.to_text());
  if (update.project_text) {
    const auto path = project_file_beside(update.path);
    prepare(file, os::real_path(path).value_or(path), *update.project_text);
  }
  if (lock) lock->commit();
  if (file) file->commit();
}

void report(const LockUpdate& update, Progress& progress) {
  if (!update.is_needed) {
    progress.note(os::native(update.path) + " is up to date");
    return;
  }
  for (const auto& tree : update.next.trees) {
    progress.note(fmt::format("locked {} for {}: {} components", tree.title(), tree.platform.name,
                              tree.artifacts.size()));
    if (update.subset == Subset::all)
      source::conda::warn_of_missing_static_libraries(tree, tree.artifacts, progress);
  }
}

// The lock follows the file alone, whatever a variable says.
LockUpdate plan_for_text(Context& context, Facts facts, const std::string& text) {
  facts.file = project::ProjectFile::parse(text, os::native(project_file_beside(facts.lock_path)));
  // An error must not point at a line that is not written yet.
  facts.file.places.clear();
  return plan_update(context, context.gather_and_decide(without_request(std::move(facts))));
}

// A guess at the release is written down, and what this release lacks is not.
std::string first_text(Context& context, const Decision& decision) {
  const auto& settings = decision.facts.settings;
  const auto trees = trees_to_pin(context, decision, decision.platforms);
  // What programs load is found anew each time.
  const bool has_programs = !settings.programs.empty();
  auto spec = has_programs ? static_cast<const project::Spec&>(settings) : decision.spec;
  if (has_programs)
    std::ranges::move(std::exchange(spec.with, {}), std::back_inserter(spec.components));
  const auto stated = cuda::release_stated_in(settings.names());
  const bool is_named = settings.cuda || (stated && stated == spec.release_start());
  const auto& taken = trees.front().version;
  if (!is_named && !spec.means_torch())
    spec.cuda = project::Release::of(taken.size() > 1 ? taken.line() : taken);
  if (decision.sources.size() > 1 && trees.front().kind != cuda::TreeKind::empty)
    spec.source = trees.front().source;
  spec = spec.normalized();
  // conda's cuda-version is no component, and `cuda` now says what it said.
  std::erase(spec.components, "version");
  std::erase_if(spec.components, [&](const std::string& name) {
    const auto lacking =
        std::ranges::count_if(trees, [&](const auto& tree) { return contains(tree.absent, name); });
    spec.skip_missing |= lacking > 0 && std::cmp_less(lacking, trees.size());
    return std::cmp_equal(lacking, trees.size());
  });

  Strings platforms;
  for (const auto& name : settings.platforms)
    platforms.emplace_back(cuda::Platform::parse(name).name);
  const auto& found = decision.facts.found.detection;
  return project::new_project_text({.spec = std::move(spec),
                                    .subsets = has_programs ? settings.subsets : decision.switches,
                                    .platforms = platforms,
                                    .programs = settings.programs,
                                    .needed = found.needed,
                                    .suggested = found.suggested});
}

toolkit::Toolkit edit_project(Context& context, const Edit& edit) {
  const auto lock_path = context.lock_path();
  const auto writing = keep_other_writers_out(lock_path, context.progress());
  const auto earlier_text = read_project_text(lock_path);
  const auto text = edit(earlier_text, os::native(project_file_beside(lock_path)));
  const auto plan = [&] {
    auto facts = context.read_facts(lock_path);
    facts.settings.platform.clear();
    return plan_for_text(context, std::move(facts), text);
  };

  auto update = plan();
  if (text != earlier_text) update.project_text = text;
  write(update, context.progress());
  report(update, context.progress());

  context.forget_decision();
  auto toolkit = locate(context, Intent::use).toolkit;
  // The new archives are at hand now, so their files can be pinned.
  write(plan(), context.progress());
  if (toolkit.tree.key() != requested_tree(context, context.decision()).key())
    context.progress().note("note: the prefix keeps what it has until no command is using it");
  return toolkit;
}

bool has_component(const Strings& names, const std::string& name) {
  return std::ranges::any_of(
      names, [&](const auto& other) { return project::is_same_component(other, name); });
}

// Whether an earlier `remove` of it has not reached the lock, or the tree.
bool is_left_behind(Context& context, const std::string& name) {
  const auto& lock = context.decision().facts.lock;
  if (!lock) return false;
  if (!lock->is_request_guessed && has_component(lock->request.names(), name)) return true;

  const auto place = project_place(context);
  const auto held = place ? toolkit::Toolkit::intended(place->prefix) : std::nullopt;
  const bool is_half_changed = held && !toolkit::Toolkit::open(held->root);
  if (is_half_changed) return true;
  const auto* pinned = held ? lock->find(held->tree.platform) : nullptr;
  if (!held || pinned == nullptr) return false;
  const auto names_in = [](const cuda::Tree& tree) {
    return project::Spec::guess({tree}).components;
  };
  return has_component(names_in(held->tree), name) && !has_component(names_in(*pinned), name);
}

}  // namespace

LockUpdate update_lock(Context& context) {
  auto& progress = context.progress();
  const auto writing = keep_other_writers_out(context.lock_path(), progress);
  const auto& decision = context.decision();
  auto update = plan_update(context, decision);
  const bool is_dry_run = context.settings().dry_run;

  if (const auto release = release_for_project_file(decision)) {
    const auto origin = os::native(project_file_beside(update.path));
    if (context.settings().locked)
      throw Error(ErrorKind::request, origin + " would change", "run the command without --locked");
    update.project_text = project::with_release(read_project_text(update.path), *release, origin);
    progress.note(fmt::format("{} {} to CUDA {}", is_dry_run ? "would move" : "moving", origin,
                              release->text()));
  }
  if (!is_dry_run) write(update, progress);

  if (update.is_needed && update.earlier) {
    for (const auto& loss : update.earlier->losses_in(update.next)) progress.warn(loss);
  }
  if (is_refused_by_project(decision, update.next)) {
    progress.warn(
        "minictk.toml asks for something else than this lock holds, so --locked will refuse it "
        "without the same options; "
        "`minictk add` and `minictk lock --upgrade --cuda VERSION` change both");
  }
  if (is_dry_run && update.is_needed)
    progress.note(os::native(update.path) + " would change");
  else
    report(update, progress);
  return update;
}

Path init_project(Context& context) {
  auto lock_path = os::absolute(project::lock_name);
  const auto writing = keep_other_writers_out(lock_path, context.progress());
  if (const auto path = project_file_beside(lock_path); os::info(path))
    throw Error(ErrorKind::request, os::native(path) + " already exists",
                "change it with `minictk add` and `minictk remove`, or delete it first");

  auto facts = context.read_facts(lock_path);
  facts.settings.detect = facts.settings.programs.empty();
  facts.project_folder = lock_path.parent();
  // A variable may name the platform of one job, and the project must serve this machine too.
  const auto platform = std::exchange(facts.settings.platform, "");
  if (facts.settings.platforms.empty() && !platform.empty() &&
      cuda::Platform::parse(platform) != facts.machine)
    facts.settings.platforms = {std::string(facts.machine.name), platform};
  const auto text = first_text(context, context.gather_and_decide(facts));
  auto update = plan_for_text(context, std::move(facts), text);
  update.project_text = text;
  write(update, context.progress());
  report(update, context.progress());
  return lock_path;
}

toolkit::Toolkit add_to_project(Context& context, const Strings& names) {
  return edit_project(context, [&](std::string text, const std::string& origin) {
    for (const auto& name : names) text = project::with_component(std::move(text), name, origin);
    return text;
  });
}

toolkit::Toolkit remove_from_project(Context& context, const Strings& names) {
  return edit_project(context, [&](std::string text, const std::string& origin) {
    const auto listed = project::ProjectFile::parse(text, origin).spec.names();
    const auto is_unfinished = [&](const std::string& name) {
      return !has_component(listed, name) && is_left_behind(context, name);
    };
    // One that is still needed stays in the tree, so a single name may be all that shows it.
    const bool finishes_earlier_run = std::ranges::any_of(names, is_unfinished);
    for (const auto& name : names) {
      if (has_component(listed, name) || !finishes_earlier_run)
        text = project::without_component(std::move(text), name, origin);
    }
    return text;
  });
}

}  // namespace minictk::select
