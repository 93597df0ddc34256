#include "minictk/install/documents.hpp"

#include <algorithm>

#include "minictk/net/mirrors.hpp"
#include "minictk/os/files.hpp"

namespace minictk::install {
namespace {

constexpr std::int64_t seconds_a_day = 86'400;

std::string listing_memo(const std::string& product) { return "listings/" + product; }

}  // namespace

std::string manifest_memo(const std::string& product, const redist::Version& release) {
  return "manifests/" + product + "/" + redist::manifest_name(release);
}

std::optional<redist::Manifest> Documents::cached_manifest(const std::string& product,
                                                           const redist::Version& release) const {
  const auto text = reach_ == Reach::mirrors_only
                        ? std::nullopt
                        : sources_.cache.recall(manifest_memo(product, release));
  try {
    return text ? std::optional(
                      redist::Manifest::parse(*text, product, release, "the cached manifest"))
                : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

const redist::Manifest& Documents::manifest(const std::string& product,
                                            const redist::Version& release) {
  const auto memo = manifest_memo(product, release);
  if (const auto known = manifests_.find(memo); known != manifests_.end()) return known->second;
  if (auto cached = cached_manifest(product, release)) {
    has_used_cache_ = true;
    return manifests_[memo] = std::move(*cached);
  }
  if (reach_ == Reach::cache_only) throw NotCached();
  net::try_mirrors(sources_.mirrors, product + "/redist/" + redist::manifest_name(release),
                   sources_.progress, [&](const net::Url& url) {
                     const auto text = sources_.client.get_text(url);
                     manifests_[memo] = redist::Manifest::parse(text, product, release, url.text());
                     sources_.cache.remember(memo, text);
                   });
  return manifests_[memo];
}

const redist::Manifest* Documents::manifest_if_present(const std::string& product,
                                                       const redist::Version& release) {
  try {
    return &manifest(product, release);
  } catch (const net::NotFound&) {
    return nullptr;
  }
}

redist::Versions Documents::ask_for_releases(
    const std::string& product, const std::function<bool(const redist::Version&)>& wanted) const {
  std::string pages;
  try {
    net::try_mirrors(sources_.mirrors, product + "/redist/", sources_.progress,
                     [&](const net::Url& url) {
                       try {
                         pages += sources_.client.get_text(url);
                       } catch (const net::Forbidden& error) {
                         throw net::NotFound(error.what(), error.hint());
                       }
                       if (std::ranges::none_of(redist::scan_index(pages), wanted))
                         throw net::NotFound(url.text() + " lists no such release", "");
                     });
  } catch (const net::NotFound& error) {
    sources_.progress.detail(error.what());
  }
  return redist::scan_index(pages);
}

redist::Versions Documents::releases(const std::string& product, bool accept_recent,
                                     const std::function<bool(const redist::Version&)>& wanted) {
  const auto& cache = sources_.cache;
  auto remembered = redist::scan_index(cache.recall(listing_memo(product)).value_or(""));
  const bool may_reuse = reach_ != Reach::mirrors_only;
  if (may_reuse && accept_recent && std::ranges::any_of(remembered, wanted) &&
      cache.seconds_since_remembered(listing_memo(product)).value_or(seconds_a_day) <
          seconds_a_day) {
    return remembered;
  }
  if (reach_ == Reach::cache_only) throw NotCached();
  try {
    auto listed = ask_for_releases(product, wanted);
    Strings names;
    for (const auto& release : listed) names.push_back(redist::manifest_name(release));
    if (!names.empty()) cache.remember(listing_memo(product), join(names, "\n"));
    return listed;
  } catch (const Error& error) {
    if (remembered.empty())
      remembered =
          redist::scan_index(join(os::list_folder(cache.metadata() / "manifests" / product), "\n"));
    if (error.kind() != ErrorKind::unavailable || !may_reuse ||
        std::ranges::none_of(remembered, wanted))
      throw;
    sources_.progress.warn(std::string(error.what()) +
                           "; making do with the releases seen earlier");
    return remembered;
  }
}

}  // namespace minictk::install
