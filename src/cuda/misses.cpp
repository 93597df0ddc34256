#include "minictk/cuda/misses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/provides.hpp"

namespace minictk::cuda {

std::string Misses::list_hint(const Platform& platform) const {
  return fmt::format("`minictk list components --cuda {} --platform {}{}` shows what there is",
                     cuda_.release.label(), platform.name, source_option(request_.source));
}

Strings Misses::stems_for(const Platform& platform) const {
  Strings stems;
  for (const auto& name : cuda_.names()) {
    if (cuda_.find(name, platform, cuda_.release) != nullptr) stems.push_back(stem_of(name));
  }
  std::ranges::sort(stems);
  return stems;
}

Error Misses::no_defaults() const {
  return {ErrorKind::request,
          fmt::format("CUDA {} has none of the default components for {}", cuda_.release.label(),
                      request_.platform.name),
          list_hint(request_.platform)};
}

Error Misses::no_component(const std::string& stem, const std::string& name,
                           const Platform& platform) const {
  const auto lack =
      fmt::format("CUDA {} has no {} for {}", cuda_.release.label(), name, platform.name);
  if (request_.source == SourceName::conda)
    return {ErrorKind::request, lack + " with --source conda",
            "it has " + join(stems_for(platform), ", ") + "; --refresh asks again"};
  if (find_component(stem) != nullptr && is_published(stem, platform, cuda_.release))
    return {ErrorKind::request, lack + " on this mirror, though NVIDIA publishes it",
            "add it there with `minictk mirror`, or name another --mirror"};
  return {ErrorKind::request, lack, list_hint(platform)};
}

Error Misses::no_product(const WantedProduct& wanted, const Platform& platform) const {
  const auto name = wanted.product->name();
  const auto where = fmt::format("CUDA {} on {}", cuda_.release[0], platform.name);
  if (request_.source == SourceName::conda)
    return {ErrorKind::request, fmt::format("conda-forge has no {} for {}", wanted.text(), where),
            fmt::format("`minictk list releases {} --source conda` shows what it has", name)};
  return {ErrorKind::request, fmt::format("no release of {} is built for {}", wanted.text(), where),
          fmt::format("name one that does not say which CUDA it is for as {0}@X.Y (`minictk list "
                      "releases {0}`)",
                      name)};
}

Error Misses::unknown(const std::string& name) const {
  const auto message = "unknown component " + in_quotes(name);
  if (const auto owner = provider_of(name))
    return {ErrorKind::request, message,
            fmt::format("that is a file of {0}; name {0} in its place", *owner)};
  Strings stems;
  for (const auto& offered : cuda_.names()) stems.push_back(stem_of(offered));
  for (const auto& component : known_components()) stems.emplace_back(component.stem);
  for (const auto& product : known_products()) stems.push_back(product.name());
  const auto meant = closest_match(stem_of(name), stems);
  return {ErrorKind::request, message,
          (meant ? "did you mean '" + *meant + "'? " : "") + list_hint(request_.platform)};
}

void refuse_if_no_mirror_has(const std::string& name) {
  if (const auto why = why_not_a_component(stem_of(name))) {
    throw Error(ErrorKind::request,
                fmt::format("{} is no toolkit component: {}", in_quotes(name), *why),
                "take it off the list");
  }
  if (const auto* outsider = find_outsider(name)) {
    throw Error(ErrorKind::request,
                fmt::format("{} is not in NVIDIA's archives that minictk reads", outsider->name),
                std::string(outsider->where_to_get));
  }
}

Error no_such_platform(const Version& cuda, const Platform& platform) {
  return {ErrorKind::request,
          fmt::format("CUDA {} has no archives for {}", cuda.label(), platform.name),
          "choose another release or platform"};
}

}  // namespace minictk::cuda
