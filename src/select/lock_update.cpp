#include "minictk/select/lock_update.hpp"

#include <algorithm>

#include "minictk/select/choose.hpp"

namespace minictk::select {
namespace {

// Another lock beside the project file is for another purpose, such as a CI matrix.
bool is_the_projects_lock(const Facts& facts) {
  return facts.lock_path.name() == project::lock_name && facts.file.spec.cuda;
}

// Such a lock still fits, but it is not written so again.
void drop_what_is_no_longer_detected(const Decision& decision, cuda::Tree& tree) {
  const auto& earlier = decision.facts.lock;
  if (!earlier || decision.facts.settings.locked || decision.asked.detected.empty() ||
      earlier->request.components == decision.spec.normalized().components)
    return;
  auto request = request_for(decision, tree.platform);
  request.cuda = {tree.version};
  request.source = tree.source;
  request.subset = Subset::all;
  const auto needed = cuda::resolve_within(request, tree);
  if (!needed) return;
  std::erase_if(tree.artifacts, [&](const cuda::Artifact& artifact) {
    return needed->find(artifact.label()) == nullptr;
  });
}

}  // namespace

std::vector<cuda::Platform> platforms_to_lock(const Decision& decision) {
  const auto& settings = decision.facts.settings;
  const auto& earlier = decision.facts.lock;
  auto platforms = decision.platforms;
  // --platform names this job's platform, and says nothing against the others.
  if (!earlier || settings.platform.empty() || !settings.platforms.empty()) return platforms;
  for (const auto& tree : earlier->trees) {
    if (tree.platform != platforms.front()) platforms.push_back(tree.platform);
  }
  return platforms;
}

project::LockFile next_lock(const Decision& decision, std::vector<cuda::Tree> trees) {
  for (auto& tree : trees) {
    tree.subset = Subset::all;
    drop_what_is_no_longer_detected(decision, tree);
  }
  // In a project the file says how much is wanted, and `lock --slim` only adds pins.
  const auto& switches =
      is_the_projects_lock(decision.facts) ? decision.facts.file.subsets : decision.switches;
  auto request = decision.spec.as_locked();
  if (trees.front().kind != cuda::TreeKind::empty) request.source = trees.front().source;
  return {.request = std::move(request),
          .trees = std::move(trees),
          .is_slim_by_default = is_on(switches, Subset::slim)};
}

std::vector<Subset> subsets_to_digest(const Decision& decision) {
  const auto& earlier = decision.facts.lock;
  std::vector<Subset> subsets;
  if (decision.facts.settings.locked) return subsets;
  for (const auto& row : subset_rows) {
    if (is_on(decision.switches, row.subset) ||
        (earlier && earlier->has_all_digests_of(row.subset)))
      subsets.push_back(row.subset);
  }
  return subsets;
}

bool is_up_to_date(const Decision& decision, const project::LockFile& next) {
  const auto& earlier = decision.facts.lock;
  if (!earlier || !earlier->pins_the_same(next)) return false;
  if (decision.facts.settings.locked) return true;
  return earlier->is_slim_by_default == next.is_slim_by_default &&
         (earlier->is_request_guessed || earlier->request == next.request);
}

std::optional<project::Release> release_for_project_file(const Decision& decision) {
  const auto& facts = decision.facts;
  if (!facts.settings.upgrade || !is_the_projects_lock(facts)) return std::nullopt;
  return decision.spec.cuda == facts.file.spec.cuda ? std::nullopt : decision.spec.cuda;
}

Facts without_request(Facts facts) {
  auto& settings = facts.settings;
  static_cast<project::Spec&>(settings) = {};
  settings.subsets.clear();
  settings.programs.clear();
  facts.architecture_variables.clear();
  return facts;
}

bool is_refused_by_project(const Decision& decision, const project::LockFile& lock) {
  if (!is_the_projects_lock(decision.facts)) return false;
  auto facts = without_request(decision.facts);
  facts.lock = lock;
  facts.settings.locked = true;
  facts.settings.upgrade = false;
  if (const auto release = release_for_project_file(decision)) facts.file.spec.cuda = release;

  const auto alone = decide(std::move(facts));
  // A word such as "torch" cannot be judged by a lock of a named release.
  const bool is_a_word = alone.spec.means_driver() || alone.spec.means_torch();
  if (is_a_word && alone.spec.cuda != lock.request.cuda) return true;
  return std::holds_alternative<Stale>(choose(alone, lock.trees.front().platform));
}

}  // namespace minictk::select
