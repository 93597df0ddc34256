#include "minictk/select/meant.hpp"

namespace minictk::select {

bool names_no_toolkit(const Decision& decision) {
  return decision.facts.settings.prefix.empty() && decision.spec.is_empty() && !decision.loads;
}

bool looks_at_what_is_in_use(Intent intent) {
  return intent != Intent::use && intent != Intent::describe;
}

Meant which_is_meant(const Decision& decision, const InUse& in_use, Intent intent) {
  if (!looks_at_what_is_in_use(intent) || !names_no_toolkit(decision)) return Meant::requested;
  if (in_use.is_any_active) return in_use.active ? Meant::active : Meant::requested;
  return in_use.last_run ? Meant::last_run : Meant::requested;
}

Meant which_stands_in(const cuda::Tree& requested, bool is_assembled, const Decision& decision,
                      const InUse& in_use, Intent intent) {
  const auto& active = in_use.active;
  const auto& last_run = in_use.last_run;
  // `provides --cuda 12.9` under `run --cuda 12.9 --with cublas` speaks of that toolkit.
  if (intent == Intent::mention && active && active->tree.is_same_release_as(requested))
    return Meant::active;

  // As after `run --link-only` in a project whose file names no subset.
  const bool may_be_of_last_run = intent == Intent::examine && !is_assembled &&
                                  !in_use.is_any_active &&
                                  !decision.facts.settings.name_a_toolkit();
  if (may_be_of_last_run && last_run && last_run->tree.is_same_release_as(requested) &&
      last_run->tree.subset != requested.subset)
    return Meant::last_run;
  return Meant::requested;
}

}  // namespace minictk::select
