#pragma once

#include <functional>
#include <optional>

#include "minictk/cuda/products.hpp"
#include "minictk/cuda/selection.hpp"

namespace minictk::cuda {

struct Request {
  WantedRelease cuda;
  Platform platform;
  std::optional<Platform> target = {};
  // Empty for the default set.
  Strings components = {};
  Strings with = {};
  bool no_deps = false;
  bool skip_missing = false;
  bool slim = false;
  bool patch_glibc = true;
};

// The request is sound, but this manifest lacks something that it names.
class NotInManifest : public Error {
 public:
  NotInManifest(const std::string& message, const std::string& hint)
      : Error(ErrorKind::request, message, hint) {}
};

// The manifest in which `WantedProduct::find_in` succeeds, if there is one.
using ProductLookup = std::function<std::optional<Manifest>(const WantedProduct&, const Platform&)>;

void require_platform(const Manifest& cuda, const Platform& platform);
Selection resolve(const Request& request, const Manifest& cuda, const ProductLookup& lookup);

// The request's answer, if `known` has every archive of it. Needs no manifest.
std::optional<Selection> resolve_within(const Request& request, const Selection& known);
// The same, if that answer is all of `known`.
std::optional<Selection> resolve_as(const Request& request, const Selection& known);

}  // namespace minictk::cuda
