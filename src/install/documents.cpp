#include "minictk/install/documents.hpp"

#include <algorithm>

#include "minictk/net/mirrors.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::install {
namespace {

constexpr std::int64_t seconds_a_day = 86'400;

std::string listing_memo(const std::string& product) { return "listings/" + product; }

std::string manifest_memo(const std::string& product, const cuda::Version& release) {
  return "manifests/" + product + "/" + cuda::manifest_name(release);
}

std::string origin_memo(const std::string& product, const cuda::Version& release) {
  return "origins/" + product + "-" + release.label();
}

std::string addresses_of(const std::vector<net::Url>& mirrors) {
  std::string lines;
  for (const auto& mirror : mirrors) lines += mirror.text() + "\n";
  return lines;
}

}  // namespace

bool Documents::has_heard_all(const cuda::Version& cuda) const {
  return sources_.cache.recall(origin_memo("cuda", cuda)) == addresses_of(sources_.mirrors);
}

cuda::Manifest Documents::ask_for_manifest(const std::string& product,
                                           const cuda::Version& release) const {
  const bool asks_all = reach_ == Reach::every_mirror || sources_.mirrors.size() == 1;
  cuda::Manifest joined{product, release};
  net::try_mirrors(sources_.mirrors, product + "/redist/" + cuda::manifest_name(release),
                   sources_.progress, [&](const net::Url& url) {
                     joined.add_missing(cuda::Manifest::parse(sources_.client.get_text(url),
                                                              product, release, url.text()));
                     return !asks_all;
                   });
  sources_.cache.remember(manifest_memo(product, release), joined.to_text());
  sources_.cache.remember(origin_memo(product, release),
                          asks_all ? addresses_of(sources_.mirrors) : "");
  return joined;
}

std::optional<cuda::Manifest> Documents::cached_manifest(const std::string& product,
                                                         const cuda::Version& release) const {
  const auto text =
      may_use_cache() ? sources_.cache.recall(manifest_memo(product, release)) : std::nullopt;
  try {
    return text ? std::optional(
                      cuda::Manifest::parse(*text, product, release, "the cached manifest"))
                : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

const cuda::Manifest& Documents::manifest(const std::string& product,
                                          const cuda::Version& release) {
  const auto memo = manifest_memo(product, release);
  if (const auto known = manifests_.find(memo); known != manifests_.end()) return known->second;
  if (auto cached = cached_manifest(product, release)) {
    has_used_cache_ = true;
    return manifests_[memo] = std::move(*cached);
  }
  if (reach_ == Reach::cache_only) throw NotCached();
  return manifests_[memo] = ask_for_manifest(product, release);
}

const cuda::Manifest* Documents::manifest_if_present(const std::string& product,
                                                     const cuda::Version& release) {
  try {
    return &manifest(product, release);
  } catch (const net::NotFound&) {
    return nullptr;
  }
}

cuda::Versions Documents::ask_for_releases(
    const std::string& product, const std::function<bool(const cuda::Version&)>& wanted) const {
  std::string pages;
  try {
    net::try_mirrors(sources_.mirrors, product + "/redist/", sources_.progress,
                     [&](const net::Url& url) {
                       try {
                         pages += sources_.client.get_text(url);
                       } catch (const net::Forbidden& error) {
                         throw net::NotFound(error.what(), error.hint());
                       }
                       return std::ranges::any_of(cuda::scan_index(pages), wanted);
                     });
  } catch (const net::NotFound& error) {
    sources_.progress.detail(error.what());
  }
  return cuda::scan_index(pages);
}

cuda::Versions Documents::releases(const std::string& product, bool accept_recent,
                                   const std::function<bool(const cuda::Version&)>& wanted) {
  const auto& cache = sources_.cache;
  auto remembered = cuda::scan_index(cache.recall(listing_memo(product)).value_or(""));

  if (may_use_cache() && accept_recent && std::ranges::any_of(remembered, wanted) &&
      cache.seconds_since_remembered(listing_memo(product)).value_or(seconds_a_day) <
          seconds_a_day) {
    return remembered;
  }
  if (reach_ == Reach::cache_only) throw NotCached();
  try {
    auto listed = ask_for_releases(product, wanted);
    Strings names;
    for (const auto& release : listed) names.push_back(cuda::manifest_name(release));
    if (!names.empty()) cache.remember(listing_memo(product), join(names, "\n"));
    return listed;
  } catch (const Error& error) {
    if (remembered.empty())
      remembered =
          cuda::scan_index(join(os::list_folder(cache.metadata() / "manifests" / product), "\n"));
    if (error.kind() != ErrorKind::unavailable || !may_use_cache() ||
        std::ranges::none_of(remembered, wanted))
      throw;
    sources_.progress.warn(std::string(error.what()) +
                           "; making do with the releases seen earlier");
    return remembered;
  }
}

}  // namespace minictk::install
