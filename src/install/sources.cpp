#include "minictk/install/sources.hpp"

#include "minictk/os/machine.hpp"

namespace minictk::install {

unsigned Sources::threads() const { return jobs > 0 ? jobs : os::usable_cores(); }

std::vector<net::Url> mirrors_at(const Strings& places) {
  if (places.empty()) return {net::Url::parse("https://developer.download.nvidia.com/compute")};
  std::vector<net::Url> mirrors;
  for (const auto& place : places) {
    const auto url = net::Url::parse(place);
    mirrors.push_back(url.ends_with("/cuda/redist") ? url.parent().parent() : url);
  }
  return mirrors;
}

}  // namespace minictk::install
