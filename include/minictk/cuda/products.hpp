#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/manifest.hpp"
#include "minictk/cuda/releases.hpp"

// NVIDIA's libraries that are released apart from the toolkit.
namespace minictk::cuda {

struct Product {
  // Its stem is also its folder on the server.
  Component component;
  // In its manifests.
  std::string_view key;
  // These two only spare requests: the first release that says which CUDA it is for, and the last
  // that was built for CUDA 11.
  std::string_view first_with_variants = {};
  std::string_view last_for_cuda_11 = {};
  // Its manifests never say which CUDA it is for, since it carries its own runtime.
  bool serves_any_cuda = false;

  std::string name() const { return std::string(component.stem); }
};

struct WantedProduct {
  const Product* product = nullptr;
  // Empty for the newest.
  Version version;

  // "cudnn", "cudnn@9.10", "libcudnn9-dev-cuda-12"; nothing for what is no product.
  static std::optional<WantedProduct> parse(const std::string& name);
  std::string text() const;

  // Those of `releases` that may hold it for `cuda`, in the order to read them.
  Versions candidates(const Versions& releases, const Version& cuda) const;
  const ArchiveInfo* find_in(const Manifest& manifest, const Platform& platform,
                             const Version& cuda) const;
};

std::span<const Product> known_products();
// The same for every name of a component, and for a product whatever its version.
std::string component_stem(const std::string& name);
// Whether `cuda` is newer than all that this release, and so any older one, was built for.
bool predates(const Manifest& manifest, const Version& cuda);

}  // namespace minictk::cuda
