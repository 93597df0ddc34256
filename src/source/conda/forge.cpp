#include "minictk/source/conda/forge.hpp"

#include <algorithm>

namespace minictk::source::conda {

Forge::Forge(Channel& channel, std::vector<cuda::Platform> platforms)
    : channel_(channel), platforms_(std::move(platforms)) {
  for (const auto& platform : platforms_) subdirs_.push_back(subdir_of(platform));
}

Source::Folders Forge::folders() const {
  const auto folder = "conda/" + join(subdirs_, "+") + "/";
  return {folder, folder};
}

std::string Forge::identity() const { return channel_name; }

bool Forge::is_within_reach() const { return !channel_.is_offline(); }

cuda::Versions Forge::releases(const std::string& product, const Filter& wanted) const {
  const auto has_it = [&](const Listing& listing) {
    return std::ranges::any_of(listing.releases(product), wanted);
  };
  return channel_.listing(platforms_.front(), has_it).releases(product);
}

std::optional<cuda::Manifest> Forge::manifest(const std::string& product,
                                              const cuda::Version& release, bool asks_all) const {
  // All are asked after a miss, which an earlier listing would only repeat.
  const auto has_it = [&](const Listing& listing) {
    return !asks_all && !listing.components(product, release).empty();
  };
  cuda::Manifest manifest{product, release};
  for (const auto& platform : platforms_)
    std::ranges::copy(channel_.listing(platform, has_it).components(product, release),
                      std::back_inserter(manifest.archives));
  if (manifest.archives.empty()) return std::nullopt;
  std::ranges::stable_sort(manifest.archives, {}, &cuda::ArchiveInfo::name);
  return manifest;
}

std::string Forge::place_of(const std::string& /*product*/) const { return channel_name; }

Error Forge::no_release_of(const std::string& product) const {
  return {ErrorKind::request, "conda-forge has no " + product + " for " + join(subdirs_, " and "),
          "use --source nvidia"};
}

Error Forge::no_such_cuda(const cuda::WantedRelease& wanted, const cuda::Versions& offered) const {
  Strings labels;
  for (const auto& release : offered) labels.push_back(release.label());
  return {ErrorKind::request,
          "conda-forge has no CUDA " + wanted.text() + " for " + join(subdirs_, " and "),
          labels.empty() ? "check the mirror that micromamba uses, or use --source nvidia"
                         : "it has " + join(labels, ", ") + "; --source nvidia has the others"};
}

}  // namespace minictk::source::conda
