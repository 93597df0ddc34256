#include "minictk/select/one_off.hpp"

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::select {
namespace {

using project::Spec;

// Another lock beside the project file is for another purpose, such as a CI matrix.
const project::LockFile* projects_lock(const Facts& facts) {
  return facts.lock && facts.lock_path.name() == project::lock_name ? &*facts.lock : nullptr;
}

// What the project asks for by itself.
Spec own_spec(const Facts& facts) {
  const auto* lock = projects_lock(facts);
  return lock != nullptr && !facts.file.spec.cuda ? facts.file.spec.over(lock->request)
                                                  : facts.file.spec;
}

// Where only a manifest could tell, it is taken for another.
bool names_another_release(const Facts& facts, const Spec& own) {
  const auto& named = facts.settings.cuda;
  if (!named || named == own.cuda) return false;
  if (facts.settings.means_torch() || facts.settings.means_driver() || own.means_torch())
    return own.cuda || facts.project_prefix;
  const auto& wanted = named->wanted;
  if (const auto* lock = projects_lock(facts)) return !wanted.accepts(lock->trees.front().version);
  if (own.cuda && !(wanted.is_exact() && own.cuda->wanted.accepts(wanted.start))) return true;
  return facts.project_prefix && !wanted.accepts(facts.project_prefix->version);
}

// By another lock, or by architectures that are not the project's.
bool implies_another_release(const Decision& decision) {
  const auto& facts = decision.facts;
  if (!facts.project_prefix || projects_lock(facts) != nullptr) return false;
  const auto& held = facts.project_prefix->version;
  if (facts.lock) return facts.lock->trees.front().version != held;
  if (!decision.spec.cuda || decision.spec.means_torch()) return false;
  auto demands = decision.demands(decision.platform);
  std::erase_if(demands, [&](const cuda::Demand& demand) {
    return facts.settings.arch.spelling.empty() &&
           facts.architecture_variables.get(demand.origin).empty();
  });
  const auto& wanted = decision.spec.cuda->wanted;
  return wanted.accepts(held) &&
         !cuda::narrowed(wanted, cuda::lines_meeting(demands)).accepts(held);
}

bool takes_another_source(const Decision& decision, const Spec& own) {
  const auto& facts = decision.facts;
  auto source = own.source;
  if (!source && facts.lock) source = facts.lock->request.source;
  if (!source && facts.project_prefix) source = facts.project_prefix->source;
  return source && source != decision.source();
}

// A subset is a choice for the machine, as in CI, so it may fill a prefix that is still empty.
bool takes_another_subset(const Decision& decision) {
  const auto& facts = decision.facts;
  if (facts.settings.subsets.empty() || decision.subset == subset_of(facts.file.subsets))
    return false;
  const auto& row = row_of(decision.subset);
  const auto& held = facts.project_prefix;
  if (!row.is_for_builds) return true;
  // Beside torch a prefix is link-only whatever was asked for.
  return held && !held->is_beside_torch &&
         (!includes(decision.subset, held->subset) || row.has_stubs != held->has_stubs());
}

bool drops_components(const Decision& decision, const Spec& own) {
  const auto& given = decision.facts.settings;
  if (!std::ranges::includes(cuda::stems_of(own.without), cuda::stems_of(given.without)))
    return true;
  if (given.components.empty() && (own.detect || !given.detect)) return false;
  auto names = own.normalized().names();
  if (own.normalized().components.empty() && !own.detect)
    std::ranges::copy(cuda::default_components(), std::back_inserter(names));
  return !std::ranges::includes(cuda::stems_of(decision.spec.names()), cuda::stems_of(names));
}

// As cudnn@8, where the project has cudnn@9.
bool names_another_product_release(const Spec& given, const Spec& own) {
  const auto names = own.normalized().names();
  return std::ranges::any_of(given.names(), [&](const std::string& name) {
    const auto product = cuda::WantedProduct::parse(name);
    return product && product->version.size() > 0 && !contains(names, product->text()) &&
           cuda::stems_of(names).contains(cuda::component_stem(name));
  });
}

}  // namespace

bool is_one_off(const Decision& decision) {
  const auto& facts = decision.facts;
  const auto& given = facts.settings;
  if (decision.platform != facts.machine || !given.programs.empty()) return true;
  const auto own = own_spec(facts);
  const bool changes_files = (given.target && given.target != own.target.value_or(facts.machine)) ||
                             (given.no_deps && !own.no_deps) ||
                             (given.no_patch_glibc && !own.no_patch_glibc);
  return changes_files || names_another_release(facts, own) || implies_another_release(decision) ||
         takes_another_source(decision, own) || takes_another_subset(decision) ||
         drops_components(decision, own) || names_another_product_release(given, own);
}

}  // namespace minictk::select
