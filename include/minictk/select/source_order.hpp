#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/select/decide.hpp"

// In which order sources are tried. Nothing here does any I/O.
namespace minictk::select {

using SourceOrder = std::vector<cuda::SourceName>;

// What the cache knows. --refresh sets all of it aside.
struct SourceMemory {
  // The one that has answered this very request, or whose answer the cache holds.
  std::optional<cuda::SourceName> answered = {};
  // The one that was last given up.
  std::optional<cuda::SourceName> blocked = {};
};

// Of the decision's sources, those that may have its release for these platforms. One that is
// named stays, and says itself what it lacks.
SourceOrder sources_that_serve(const Decision& decision,
                               const std::vector<cuda::Platform>& platforms);
// A request that has been answered keeps its source, so that its root never moves.
SourceOrder in_order_to_try(SourceOrder sources, const SourceMemory& memory);
// The same for every command that means the same toolkit.
std::string request_identity(const Decision& decision);

}  // namespace minictk::select
