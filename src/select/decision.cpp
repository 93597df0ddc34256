// What follows from a decision once it is made.

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/select/decide.hpp"

namespace minictk::select {

bool Decision::builds_for_this_machine(const cuda::Platform& host) const {
  return host == facts.machine && spec.target.value_or(host) == host;
}

bool Decision::is_for_this_machine() const {
  if (facts.settings.platforms.empty()) return builds_for_this_machine(platform);
  return std::ranges::any_of(
      platforms, [&](const cuda::Platform& one) { return builds_for_this_machine(one); });
}

cuda::ArchitectureList Decision::architectures(const cuda::Platform& host) const {
  auto list = spec.arch;
  if (!asks_for_native() || !builds_for_this_machine(host)) return list;
  for (const auto& gpu : facts.found.gpus) {
    const cuda::Architecture architecture{gpu.architecture};
    if (std::ranges::count(list.named, architecture) == 0) list.named.push_back(architecture);
  }
  return list;
}

cuda::Demands Decision::demands(const cuda::Platform& host) const {
  cuda::Demands all;
  for (const auto& one : architectures(host).named) all.push_back({one, "--arch", true});
  const auto add = [&](const std::string& text, const std::string& origin) {
    for (const auto& one : cuda::ArchitectureList::parse_leniently(text).named)
      all.push_back({one, origin});
  };
  // The exports replace these by --arch.
  for (const auto* name : cuda::architecture_variables) {
    if (spec.arch.is_empty()) add(facts.architecture_variables.get(name), name);
  }
  for (const auto& [text, place] : facts.found.detection.architectures) add(text, place);
  // A GPU that needs a later release has the last word, since that file may not be built.
  const bool has_later_gpu =
      builds_for_this_machine(host) &&
      std::ranges::any_of(facts.found.gpus, [](const host::Gpu& gpu) {
        return !cuda::lines_for({gpu.architecture}).has(cuda::Version::of({11, 8}));
      });
  for (const auto& [name, place] : facts.found.detection.removed_names) {
    const cuda::Demand demand{.architecture = {}, .origin = place, .removed_name = name};
    if (!has_later_gpu || demand.lines().has(cuda::Version::of({12, 0}))) all.push_back(demand);
  }
  return all;
}

bool Decision::asks_for_native() const {
  return spec.arch.word == cuda::ArchitectureList::Word::native;
}

bool Decision::sources_use_torch() const {
  const auto& found = facts.found;
  // Another package, or a member of the workspace, has then brought torch into the lock.
  const bool is_only_locked =
      found.detection.needed.empty() && found.detection.has_python_lock && found.planned_torch;
  const bool is_left_out = std::ranges::count(asked.without, "torch", cuda::component_stem) > 0;
  return (found.detection.uses_torch || is_only_locked) && !is_left_out;
}

bool Decision::builds_against_torch() const {
  const auto is_torch = [](const std::string& name) { return cuda::stem_of(name) == "torch"; };
  return spec.means_torch() || sources_use_torch() || std::ranges::any_of(spec.names(), is_torch);
}

}  // namespace minictk::select
