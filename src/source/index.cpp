#include "minictk/source/index.hpp"

#include <algorithm>

#include "minictk/os/filesystem.hpp"

namespace minictk::source {
namespace {

using cuda::Manifest;
using cuda::Version;

// Where the first minictk kept the manifests of every origin.
constexpr auto unsorted_bucket = "";

std::string listing_memo(const std::string& product) { return "listings/" + product; }

std::string manifest_memo(const std::string& product, const Version& release) {
  return "manifests/" + product + "/" + cuda::manifest_name(release);
}

// Holds the addresses of which the manifest is the whole answer.
std::string origin_memo(const std::string& product, const Version& release) {
  return "origins/" + product + "-" + release.label();
}

Manifest served_from(const net::Url& folder, Manifest manifest) {
  const auto origin = folder.identity();
  for (auto& info : manifest.archives) info.listed_in = origin;
  return manifest;
}

}  // namespace

Index::Index(const Mirrors& mirrors, store::Cache cache)
    : mirrors_(mirrors), cache_(std::move(cache)) {
  for (const auto& mirror : mirrors.urls()) addresses_ += mirror.identity() + "\n";
  bucket_ = "mirrors/" + std::to_string(content_hash(addresses_)) + "/";
}

Index::Index(const Mirrors& mirrors, store::Cache cache, conda::Channel& channel,
             std::vector<cuda::Platform> platforms)
    : mirrors_(mirrors),
      cache_(std::move(cache)),
      addresses_(conda::channel_name),
      bucket_("conda/"),
      channel_(&channel),
      platforms_(std::move(platforms)) {
  Strings subdirs;
  for (const auto& platform : platforms_) subdirs.push_back(conda::subdir_of(platform));
  bucket_ += join(subdirs, "+") + "/";
}

std::string Index::place_of(const std::string& product) const {
  if (channel_ != nullptr) return conda::channel_name;
  return (mirrors_.urls().front() / (product + "/redist/")).text();
}

std::string Index::platform_names() const {
  Strings names;
  for (const auto& platform : platforms_) names.emplace_back(platform.name);
  return join(names, " and ");
}

Error Index::no_release_of(const std::string& product) const {
  if (channel_ != nullptr)
    return {ErrorKind::request, "conda-forge has no " + product + " for " + platform_names(),
            "use --source nvidia"};
  return {ErrorKind::unavailable, "no release was found at " + place_of(product),
          "check the mirror's address"};
}

void Index::refuse_unlisted_release(const cuda::WantedRelease& wanted,
                                    const cuda::Versions& listed) const {
  if (lists_everything()) throw conda::no_such_release(wanted, listed, platform_names());
}

bool Index::is_within_reach() const {
  if (channel_ != nullptr) return !mirrors_.client().settings().offline;
  return mirrors_.client().can_reach(mirrors_.urls().front());
}

Strings Index::all_buckets() const {
  if (channel_ != nullptr) return {bucket_};
  Strings buckets{bucket_, unsorted_bucket};
  for (const auto& name : os::list_folder(cache_.metadata() / "mirrors"))
    buckets.push_back("mirrors/" + name + "/");
  return buckets;
}

bool Index::is_ours_unsorted(const std::string& product, const Version& release) const {
  return cache_.recall(origin_memo(product, release)) == addresses_;
}

bool Index::has_heard_all(const Version& cuda) const {
  const auto heard = cache_.recall(memo(origin_memo("cuda", cuda)));
  return heard ? heard == addresses_ : is_ours_unsorted("cuda", cuda);
}

std::optional<Manifest> Index::cached(const std::string& bucket, const std::string& product,
                                      const Version& release) const {
  const auto text = cache_.recall(bucket + manifest_memo(product, release));
  if (!text) return std::nullopt;
  try {
    return Manifest::parse(*text, product, release, "the cached manifest", source());
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Manifest> Index::recall_manifest(const std::string& product,
                                               const Version& release) const {
  for (const auto& bucket : all_buckets()) {
    if (auto known = cached(bucket, product, release)) return known;
  }
  return std::nullopt;
}

std::optional<Manifest> Index::manifest(const std::string& product, const Version& release,
                                        Reach reach) const {
  const bool has_one_mirror = channel_ == nullptr && mirrors_.urls().size() == 1;
  if (reach == Reach::cache_first) {
    auto known = cached(bucket_, product, release);
    if (!known && is_ours_unsorted(product, release))
      known = cached(unsorted_bucket, product, release);
    if (known && has_one_mirror)
      return served_from(mirrors_.urls().front() / product / "redist", std::move(*known));
    if (known) return known;
  }
  const bool asks_all = reach == Reach::every_mirror || has_one_mirror || channel_ != nullptr;
  auto manifest = ask_for_manifest(product, release, asks_all);
  if (!manifest) return std::nullopt;
  cache_.remember(memo(manifest_memo(product, release)), manifest->to_text());
  cache_.remember(memo(origin_memo(product, release)), asks_all ? addresses_ : "");
  return manifest;
}

std::optional<Manifest> Index::ask_for_manifest(const std::string& product, const Version& release,
                                                bool asks_all) const {
  if (channel_ != nullptr) return channel_->manifest(product, release, platforms_);
  Manifest joined{product, release};
  try {
    mirrors_.try_each(product + "/redist/" + cuda::manifest_name(release), [&](const auto& url) {
      joined.add_missing(served_from(url.parent(), Manifest::parse(mirrors_.client().get_text(url),
                                                                   product, release, url.text())));
      return !asks_all;
    });
  } catch (const net::NotFound&) {
    return std::nullopt;
  }
  return joined;
}

cuda::Versions Index::recent_releases(const std::string& product) const {
  if (!cache_.was_remembered_today(memo(listing_memo(product)))) return {};
  return cuda::scan_index(cache_.recall(memo(listing_memo(product))).value_or(""));
}

cuda::Versions Index::ask_for_releases(const std::string& product, const Filter& wanted) const {
  if (channel_ != nullptr) return channel_->releases(product, platforms_.front());
  std::string pages;
  try {
    mirrors_.try_each(product + "/redist/", [&](const net::Url& url) {
      try {
        pages += mirrors_.client().get_text(url);
      } catch (const net::Forbidden& error) {
        throw net::NotFound(error.what(), error.hint());
      }
      return std::ranges::any_of(cuda::scan_index(pages), wanted);
    });
  } catch (const net::NotFound& error) {
    mirrors_.progress().detail(error.what());
  }
  return cuda::scan_index(pages);
}

cuda::Versions Index::releases(const std::string& product, const Filter& wanted,
                               Reach reach) const {
  try {
    auto listed = ask_for_releases(product, wanted);
    Strings names;
    for (const auto& release : listed) names.push_back(cuda::manifest_name(release));
    if (!names.empty()) cache_.remember(memo(listing_memo(product)), join(names, "\n"));
    return listed;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable || reach != Reach::cache_first) throw;
    for (const auto& bucket : all_buckets()) {
      const auto manifests = os::list_folder(cache_.metadata() / (bucket + "manifests") / product);
      auto seen = cuda::scan_index(
          cache_.recall(bucket + listing_memo(product)).value_or(join(manifests, "\n")));
      if (std::ranges::none_of(seen, wanted)) continue;
      mirrors_.progress().warn(std::string(error.what()) +
                               "; making do with the releases seen earlier");
      return seen;
    }
    throw;
  }
}

}  // namespace minictk::source
