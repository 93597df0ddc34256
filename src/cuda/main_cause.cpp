#include "minictk/cuda/main_cause.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

constexpr std::uint64_t large_download = 300'000'000;

// The one that has brought this one in, through however many others.
Artifact first_cause_of(const Artifact& artifact, const Tree& tree) {
  if (artifact.reason.kind != Reason::Kind::needed_by) return artifact;
  const auto* needer = tree.find(artifact.reason.cause);
  if (needer == nullptr || needer->name == artifact.name) return artifact;
  return first_cause_of(*needer, tree);
}

}  // namespace

std::optional<std::string> main_cause_of(const std::vector<Artifact>& missing, const Tree& tree) {
  struct Share {
    std::uint64_t bytes = 0;
    Strings stems;
  };
  std::map<std::string, Share> by_file;
  std::uint64_t total = 0;
  for (const auto& artifact : missing) {
    total += tree.max_download_size_of(artifact);
    const auto& cause = first_cause_of(artifact, tree);
    const auto stem = stem_of(cause.name);
    const bool is_always_needed = stem == "nvcc" || stem == "cudart";
    if (cause.reason.kind != Reason::Kind::detected || is_always_needed) continue;
    auto& share = by_file[cause.reason.cause.substr(0, cause.reason.cause.rfind(':'))];
    share.bytes += tree.max_download_size_of(artifact);
    if (!contains(share.stems, stem)) share.stems.push_back(stem);
  }
  if (total < large_download || by_file.empty() || (tree.has_stubs() && !tree.is_on_demand))
    return std::nullopt;
  const auto& [file, share] =
      *std::ranges::max_element(by_file, {}, [](const auto& one) { return one.second.bytes; });
  if (share.bytes * 3 < total) return std::nullopt;
  // Without it, the program would be left with nothing to load.
  if (share.bytes == total && !tree.is_for_builds()) return std::nullopt;
  return fmt::format("{} causes {} of this download; if that is not needed, pass --without {}",
                     file, human_size(share.bytes), join(share.stems, ","));
}

}  // namespace minictk::cuda
