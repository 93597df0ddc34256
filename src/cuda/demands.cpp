#include "minictk/cuda/demands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/cuda/removed.hpp"

namespace minictk::cuda {

Lines Demand::lines() const {
  return removed_name.empty() ? lines_for(architecture)
                              : Lines{.newest = last_line_with(removed_name)};
}

std::string Demand::subject() const {
  if (removed_name.empty()) return architecture.name();
  if (removed_name.ends_with(')'))
    return "the older " + removed_name.substr(0, removed_name.find('('));
  return removed_name.starts_with('.') ? "cudaDeviceProp::" + removed_name.substr(1) : removed_name;
}

std::vector<WantedRelease> ever_wider(const WantedRelease& wanted, const Demands& demands) {
  const auto tightest = lines_meeting(demands).newest;
  std::set<Version> bounds;
  for (const auto& demand : demands) {
    if (const auto newest = demand.lines().newest; tightest && newest && newest > tightest)
      bounds.insert(*newest);
  }
  std::vector<WantedRelease> releases;
  releases.reserve(bounds.size() + 1);
  for (const auto& bound : bounds) releases.push_back(narrowed(wanted, {.newest = bound}));
  releases.push_back(wanted);
  return releases;
}

Lines lines_meeting(const Demands& demands) {
  Lines lines;
  for (const auto& demand : demands) {
    const auto shared = lines.shared_with(demand.lines());
    if (!shared.is_empty()) lines = shared;
  }
  return lines;
}

WantedRelease narrowed(WantedRelease wanted, const Lines& lines) {
  if (wanted.start.size() == 0 && lines.newest)
    wanted.newest_line = std::min(*lines.newest, wanted.newest_line.value_or(*lines.newest));
  // The cache may remember an older release for "12" than the architecture needs.
  const bool is_within_major = wanted.start.size() == 1 && lines.oldest &&
                               (*lines.oldest)[0] == wanted.start[0] && (*lines.oldest)[1] > 0;
  if (is_within_major) wanted.oldest_line = lines.oldest;
  return wanted;
}

const Demand* first_unmet(const Demands& demands, const Version& release) {
  for (const auto& demand : demands) {
    if (demand.removed_name.empty() && !demand.lines().has(release)) return &demand;
  }
  return nullptr;
}

Advice advice_on_unmet(const Demand& unmet, const Demands& all, const Version& release,
                       const std::optional<Version>& torch, bool is_locked) {
  const auto name = unmet.architecture.name();
  const auto own = lines_for(unmet.architecture);
  const auto problem = fmt::format("CUDA {} cannot compile for {}, which {} asks for",
                                   release.line().label(), name, unmet.origin);
  const auto drop_it = fmt::format("take {} out of {}", name, unmet.origin);
  if (own.is_empty()) {
    // Or the next build would fail on the next of them.
    Strings removals;
    for (const auto& demand : all) {
      if (!demand.removed_name.empty() || demand.lines().has(release)) continue;
      auto removal = fmt::format("{} out of {}", demand.architecture.name(), demand.origin);
      if (!contains(removals, removal)) removals.push_back(std::move(removal));
    }
    return {problem + ", and nor can any CUDA from 11.4 on", "take " + join(removals, ", and ")};
  }

  auto architectures = all;
  std::erase_if(architectures, [](const Demand& demand) { return !demand.removed_name.empty(); });
  const auto lines = lines_meeting(architectures).shared_with(own);
  if (lines.is_empty())
    return {problem + ", and no release compiles for it together with the others", drop_it};
  const auto switch_release =
      is_locked ? fmt::format("run `minictk lock --upgrade --cuda {}`", lines.example())
                : "use --cuda " + lines.example();
  return {fmt::format("{}; {} can", problem, lines.text()),
          fmt::format("{}, or {}", way_to(lines, switch_release, {.torch = torch}), drop_it)};
}

}  // namespace minictk::cuda
