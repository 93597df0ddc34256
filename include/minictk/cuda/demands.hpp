#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/architectures.hpp"

namespace minictk::cuda {

// An architecture that the build will ask nvcc for.
struct Demand {
  Architecture architecture;
  // "--arch", a variable, or a file and line.
  std::string origin;
  // The user has told minictk so. The others are only minictk's reading of the build.
  bool is_binding = false;
};
// The weightiest comes first.
using Demands = std::vector<Demand>;

// The lines that compile for all of them. One that no line shares with the earlier ones is left
// out.
Lines lines_meeting(const Demands& demands);
// Only a release that is left open is narrowed: `latest`, `driver`, or a major such as 12.
WantedRelease narrowed(WantedRelease wanted, const Lines& lines);

// The first that this release cannot compile for; null if there is none.
const Demand* first_unmet(const Demands& demands, const Version& release);
// `is_locked` says that a lock would keep the release in spite of --cuda.
Advice advice_on_unmet(const Demand& unmet, const Demands& all, const Version& release,
                       const std::optional<Version>& torch, bool is_locked);

}  // namespace minictk::cuda
