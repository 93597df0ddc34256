#pragma once

#include <map>
#include <optional>
#include <set>

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// torch brings NVIDIA's libraries as wheels, so a toolkit beside it is link-only and takes those.
struct BesideTorch {
  // All that the environment has for torch's CUDA.
  std::vector<Artifact> wheels = {};
  // The labels of libraries that a prefix holds as stubs. Its stamp does not say that --link-only
  // was asked for, so they stay stubs.
  Strings stubs = {};
};

struct Request {
  WantedRelease cuda;
  Platform platform;
  std::optional<Platform> target = {};
  SourceName source = SourceName::nvidia;
  // Empty for the default set.
  Strings components = {};
  Strings with = {};
  Strings without = {};
  bool no_deps = false;
  bool skip_missing = false;
  Subset subset = Subset::all;
  // Only with link-only.
  bool is_on_demand = false;
  bool patch_glibc = true;
  // Only for a toolkit beside torch.
  std::optional<BesideTorch> beside_torch = {};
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
