// The words for what a request names and a release lacks.
#pragma once

#include "minictk/cuda/request.hpp"

namespace minictk::cuda {

class Misses {
 public:
  Misses(const Request& request, const Manifest& cuda) : request_(request), cuda_(cuda) {}

  Error no_defaults() const;
  Error no_component(const std::string& stem, const std::string& name,
                     const Platform& platform) const;
  Error no_product(const WantedProduct& wanted, const Platform& platform) const;
  Error unknown(const std::string& name) const;

 private:
  std::string list_hint(const Platform& platform) const;
  Strings stems_for(const Platform& platform) const;

  const Request& request_;
  const Manifest& cuda_;
};

// Throws for a name such as the driver or TensorRT, which it is no use to seek on another mirror.
void refuse_if_no_mirror_has(const std::string& name);
Error no_such_platform(const Version& cuda, const Platform& platform);

}  // namespace minictk::cuda
