#pragma once

#include <map>
#include <optional>
#include <set>

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/tree.hpp"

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

// With the members of each group.
std::set<std::string> stems_of(const Strings& names);
// Its `components` and `with`. cudnn@9.9 goes before cudnn@9, which it satisfies.
Strings named_in(const Request& request);
std::set<std::string> left_out_by(const Request& request);
// Nothing if the release has a component of its own by that name.
std::optional<WantedProduct> product_named(const std::string& name, const Manifest& cuda);
// Its platform or its target, if the release has no archive for that.
std::optional<Platform> absent_platform(const Request& request, const Manifest& cuda);
// Those whose manifests `resolve` will look for, in that order.
std::vector<WantedProduct> wanted_products(const Request& request, const Manifest& cuda);

}  // namespace minictk::cuda
