#include "minictk/select/source_order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/on_demand.hpp"
#include "minictk/select/choose.hpp"

namespace minictk::select {
namespace {

// With `torch` and `driver` taken for what they mean here.
cuda::WantedRelease release_meant(const Decision& decision) {
  try {
    return request_for(decision, decision.platform).cuda;
  } catch (const Error&) {
    return {decision.spec.release_start()};
  }
}

}  // namespace

SourceOrder sources_that_serve(const Decision& decision,
                               const std::vector<cuda::Platform>& platforms) {
  auto sources = decision.sources;
  if (sources.size() == 1) return sources;
  const auto meant = release_meant(decision);
  const auto release = meant.newest_line.value_or(meant.start);
  std::erase_if(sources, [&](cuda::SourceName source) {
    const auto& row = source_row(source);
    const auto is_served = [&](const cuda::Platform& platform) {
      return row.serves(platform) && row.serves(decision.spec.target.value_or(platform));
    };
    return !std::ranges::all_of(platforms, is_served) ||
           (release.size() > 0 && release[0] < row.first_major);
  });
  return sources;
}

SourceOrder in_order_to_try(SourceOrder sources, const SourceMemory& memory) {
  if (memory.answered && std::ranges::count(sources, *memory.answered) > 0)
    return {*memory.answered};
  std::ranges::stable_partition(sources,
                                [&](cuda::SourceName source) { return source != memory.blocked; });
  return sources;
}

std::string request_identity(const Decision& decision) {
  auto spec = decision.spec.normalized();
  // Sources that begin to use another library keep their root.
  const auto is_there_anyway = [&](const std::string& name) {
    return decision.is_on_demand && (contains(cuda::taken_unasked(cuda::SourceName::conda), name) ||
                                     contains({"cudart", "cccl", "crt", "nvvm"}, name));
  };
  std::erase_if(spec.components, is_there_anyway);
  return fmt::format("{} {} {} {} -c {} +{} -{} {} {} {}",
                     release_meant(decision).id() + (spec.means_torch() ? " torch" : ""),
                     decision.platform.name, spec.target ? spec.target->name : "",
                     decision.is_on_demand ? "on-demand" : row_of(decision.subset).name,
                     join(spec.components, ","), join(spec.with, ","), join(spec.without, ","),
                     spec.no_deps, spec.skip_missing, spec.no_patch_glibc);
}

}  // namespace minictk::select
