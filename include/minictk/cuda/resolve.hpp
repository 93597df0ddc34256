#pragma once

#include <map>
#include <optional>
#include <set>

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/selection.hpp"

namespace minictk::cuda {

struct Request {
  WantedRelease cuda;
  Platform platform;
  std::optional<Platform> target = {};
  Source source = Source::nvidia;
  // Empty for the default set.
  Strings components = {};
  Strings with = {};
  Strings without = {};
  bool no_deps = false;
  bool skip_missing = false;
  Subset subset = Subset::all;
  bool patch_glibc = true;
  // Its answer is then made link-only, and gets torch's wheels.
  bool is_beside_torch = false;
  // For the components that were found in sources: where, or empty if it is always taken.
  std::map<std::string, std::string> detected = {};
};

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

// With the members of each group.
std::set<std::string> stems_of(const Strings& names);

Error no_such_platform(const Version& cuda, const Platform& platform);
// Those whose manifests `resolve` will look for, in that order.
std::vector<WantedProduct> wanted_products(const Request& request, const Manifest& cuda);
[[nodiscard]] Resolution resolve(const Request& request, const Manifests& manifests);

// The request's answer, if `known` has every archive of it. Needs no manifest.
std::optional<Selection> resolve_within(const Request& request, const Selection& known);
// The same, if that answer is all of `known`.
std::optional<Selection> resolve_as(const Request& request, const Selection& known);

}  // namespace minictk::cuda
