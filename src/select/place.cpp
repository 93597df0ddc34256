#include "minictk/select/place.hpp"

#include "minictk/os/filesystem.hpp"
#include "minictk/select/one_off.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

using install::Place;

// An image may have its lock in /, which is no repository.
bool lies_in_project(const Path& prefix, const Path& lock_path) {
  const auto project = lock_path.parent();
  return project != project.parent() && os::is_within(prefix, project);
}

}  // namespace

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
  const auto& decision = context.decision();
  if (decision.facts.file.prefix.empty() || is_one_off(decision)) return {};
  return project_place(context).value_or(Place());
}

}  // namespace minictk::select
