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
  Tree tree;
  // Something named that these manifests lack, and that another mirror's may have.
  std::optional<Error> miss = {};
};

[[nodiscard]] Resolution resolve(const Request& request, const Manifests& manifests);

// The request's answer, if `known` has every archive of it. Needs no manifest.
std::optional<Tree> resolve_within(const Request& request, const Tree& known);
// The same, if that answer is all of `known`.
std::optional<Tree> resolve_as(const Request& request, const Tree& known);

}  // namespace minictk::cuda
