#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/architectures.hpp"

namespace minictk::cuda {

// What the build needs of the release: an architecture, or a name that later releases lack.
struct Demand {
  Architecture architecture;
  // "--arch", a variable, or a file and line.
  std::string origin;
  // The user has told minictk so. The others are only minictk's reading of the build.
  bool is_binding = false;
  // If there is one, `architecture` means nothing. The file that has it may not be built at all.
  std::string removed_name = {};

  Lines lines() const;
  // "sm_52", or "cudaThreadSynchronize".
  std::string subject() const;
};
// The weightiest comes first.
using Demands = std::vector<Demand>;

// The lines that compile for all of them. One that no line shares with the earlier ones is left
// out.
Lines lines_meeting(const Demands& demands);
// Only a release that is left open is narrowed: `latest`, `driver`, or a major such as 12.
WantedRelease narrowed(WantedRelease wanted, const Lines& lines);

// Where that release cannot be had: the same with one bound less each time, and at last with none.
std::vector<WantedRelease> ever_wider(const WantedRelease& wanted, const Demands& demands);

// The first architecture that this release cannot compile for; null if there is none.
const Demand* first_unmet(const Demands& demands, const Version& release);
// `is_locked` says that a lock would keep the release in spite of --cuda.
Advice advice_on_unmet(const Demand& unmet, const Demands& all, const Version& release,
                       const std::optional<Version>& torch, bool is_locked);

}  // namespace minictk::cuda
