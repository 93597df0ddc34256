#include "minictk/source/index.hpp"

#include <algorithm>

#include "minictk/os/filesystem.hpp"

namespace minictk::source {
namespace {

using cuda::Manifest;
using cuda::Version;

std::string listing_memo(const std::string& product) { return "listings/" + product; }

std::string manifest_memo(const std::string& product, const Version& release) {
  return "manifests/" + product + "/" + cuda::manifest_name(release);
}

// Holds the addresses of which the manifest is the whole answer.
std::string origin_memo(const std::string& product, const Version& release) {
  return "origins/" + product + "-" + release.label();
}

}  // namespace

Strings Index::all_folders() const {
  Strings folders{folders_.own};
  const auto& others = folders_.of_other_mirrors;
  if (others.empty()) return folders;
  for (const auto& name : os::list_folder(cache_.metadata() / others))
    folders.push_back(others + name + "/");
  return folders;
}

bool Index::has_heard_all(const Version& cuda) const {
  return cache_.recall(memo(origin_memo("cuda", cuda))) == source_->identity();
}

std::optional<Manifest> Index::cached(const std::string& folder, const std::string& product,
                                      const Version& release) const {
  const auto text = cache_.recall(folder + manifest_memo(product, release));
  if (!text) return std::nullopt;
  try {
    return Manifest::parse(*text, product, release, "the cached manifest", source_->row().source);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Manifest> Index::recall_manifest(const std::string& product,
                                               const Version& release) const {
  for (const auto& folder : all_folders()) {
    if (auto known = cached(folder, product, release)) return known;
  }
  return std::nullopt;
}

std::optional<Manifest> Index::manifest(const std::string& product, const Version& release,
                                        Reach reach) const {
  if (reach == Reach::cache_first) {
    if (auto known = cached(folders_.own, product, release)) return known;
  }
  const bool asks_all = reach == Reach::every_mirror;
  auto manifest = source_->manifest(product, release, asks_all);
  if (!manifest) return std::nullopt;
  cache_.remember(memo(manifest_memo(product, release)), manifest->to_text());
  const bool is_whole = asks_all || !source_->has_several_places();
  cache_.remember(memo(origin_memo(product, release)), is_whole ? source_->identity() : "");
  return manifest;
}

cuda::Versions Index::recent_releases(const std::string& product) const {
  if (!cache_.was_remembered_today(memo(listing_memo(product)))) return {};
  return cuda::scan_index(cache_.recall(memo(listing_memo(product))).value_or(""));
}

cuda::Versions Index::releases(const std::string& product, const Filter& wanted,
                               Reach reach) const {
  try {
    auto listed = source_->releases(product, wanted);
    Strings names;
    for (const auto& release : listed) names.push_back(cuda::manifest_name(release));
    if (!names.empty()) cache_.remember(memo(listing_memo(product)), join(names, "\n"));
    return listed;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable || reach != Reach::cache_first) throw;
    for (const auto& folder : all_folders()) {
      const auto manifests = os::list_folder(cache_.metadata() / (folder + "manifests") / product);
      auto seen = cuda::scan_index(
          cache_.recall(folder + listing_memo(product)).value_or(join(manifests, "\n")));
      if (std::ranges::none_of(seen, wanted)) continue;
      progress_.warn(std::string(error.what()) + "; making do with the releases seen earlier");
      return seen;
    }
    throw;
  }
}

}  // namespace minictk::source
