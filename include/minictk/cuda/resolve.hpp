#pragma once

#include <optional>

#include "minictk/cuda/request.hpp"

namespace minictk::cuda {

struct Manifests {
  Manifest cuda;
  std::vector<Manifest> products = {};

  // The first in which `wanted.find_in` succeeds.
  const Manifest* find(const WantedProduct& wanted, const Platform& platform) const;
};

struct Resolution {
  Selection selection;
  // Something named that these manifests lack, and that another mirror's may have.
  std::optional<Error> miss = {};
};

[[nodiscard]] Resolution resolve(const Request& request, const Manifests& manifests);

// The request's answer, if `known` has every archive of it. Needs no manifest.
std::optional<Selection> resolve_within(const Request& request, const Selection& known);
// The same, if that answer is all of `known`.
std::optional<Selection> resolve_as(const Request& request, const Selection& known);

}  // namespace minictk::cuda
