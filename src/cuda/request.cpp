#include "minictk/cuda/request.hpp"

#include <algorithm>

#include "minictk/cuda/installed.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cuda {

std::set<std::string> stems_of(const Strings& names) {
  std::set<std::string> stems;
  for (const auto& name : names) {
    const auto stem = component_stem(name);
    stems.insert(stem);
    stems.merge(stems_of(group_members(stem)));
  }
  return stems;
}

Strings named_in(const Request& request) {
  auto named = request.components;
  named.insert(named.end(), request.with.begin(), request.with.end());
  std::ranges::stable_sort(named, std::greater<>(), [](const std::string& name) {
    const auto product = WantedProduct::parse(name);
    return product ? product->version.size() : 0;
  });
  return named;
}

std::set<std::string> left_out_by(const Request& request) {
  auto stems = stems_of(request.without);
  // Nobody who leaves out a group, such as torch, means the compiler.
  if (std::ranges::count(request.without, "nvcc", stem_of) == 0) stems.erase("nvcc");
  return stems;
}

std::optional<WantedProduct> product_named(const std::string& name, const Manifest& cuda) {
  auto product = WantedProduct::parse(name);
  const auto is_it = [&](const std::string& offered) { return stem_of(offered) == stem_of(name); };
  if (product && !contains(name, "@") && std::ranges::any_of(cuda.names(), is_it)) product.reset();
  return product;
}

std::optional<Platform> absent_platform(const Request& request, const Manifest& cuda) {
  for (const auto& platform : {request.platform, request.target.value_or(request.platform)}) {
    if (!cuda.has_platform(platform, cuda.release)) return platform;
  }
  return std::nullopt;
}

std::vector<WantedProduct> wanted_products(const Request& request, const Manifest& cuda) {
  if (absent_platform(request, cuda)) return {};
  auto left_out = left_out_by(request);
  left_out.merge(installed_stems(request));
  std::vector<WantedProduct> wanted;
  for (const auto& name : named_in(request)) {
    const auto product = product_named(name, cuda);
    if (product && !left_out.contains(product->product->name())) wanted.push_back(*product);
  }
  // One product may need another. One that is named comes first, and so chooses the version.
  for (std::size_t i = 0; i < wanted.size() && !request.no_deps; ++i) {
    for (const auto& name : split(wanted[i].product->component.needs, " ")) {
      const auto needed = WantedProduct::parse(name);
      if (!needed || left_out.contains(needed->product->name())) continue;
      if (std::ranges::count(wanted, needed->product, &WantedProduct::product) == 0)
        wanted.push_back(*needed);
    }
  }
  return wanted;
}

}  // namespace minictk::cuda
