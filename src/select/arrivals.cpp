#include "minictk/select/arrivals.hpp"

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/soname.hpp"

namespace minictk::select {

WantedLibraries libraries_to_take_now(const Decision& decision, bool may_wait) {
  WantedLibraries wanted;
  const auto& asked = decision.asked;
  const auto& linked_statically = decision.facts.found.detection.static_libraries;
  for (const auto& name : asked.names()) {
    const auto stem = cuda::component_stem(name);
    // torch brings those.
    if (asked.means_torch() && (stem == "torch" || contains(cuda::group_members("torch"), stem)))
      continue;
    if (std::ranges::none_of(cuda::stems_of({name}), cuda::is_offered_or_product)) continue;
    if (!asked.detected.contains(name) || linked_statically.contains(stem))
      wanted.whole.push_back(name);
    else if (!may_wait)
      wanted.shared.push_back(name);
  }
  for (const auto& name : may_wait ? Strings() : decision.loaded_later) {
    if (!cuda::stems_of(asked.names()).contains(cuda::component_stem(name)))
      wanted.shared.push_back(name);
  }
  return wanted;
}

Strings libraries_linked_from(const Path& root, const detect::Binaries& binaries) {
  std::set<std::string> stems;
  const auto leads_there = [&](const std::string& folder) {
    return folder.starts_with((root / "").text());
  };
  for (const auto& file : binaries.files) {
    for (const auto& name :
         std::ranges::any_of(file.elf.search_path, leads_there) ? file.elf.needed : Strings()) {
      if (const auto soname = cuda::Soname::parse(name);
          soname && cuda::is_offered_or_product(soname->stem))
        stems.insert(soname->stem);
    }
  }
  return {stems.begin(), stems.end()};
}

}  // namespace minictk::select
