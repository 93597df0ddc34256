#include "minictk/install/shared_cache.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/install/bundle.hpp"

namespace minictk::install {
namespace {

std::string bundle_name(const cuda::Tree& tree) { return tree.key() + ".tar.zst"; }

void download_bundle(const net::Client& client, const net::Url& url, const Path& path,
                     const cuda::Tree& tree) {
  // Generous, since zstd is at most some times worse than xz; it only stops an endless reply.
  std::uint64_t limit = 256 * limits::mebibyte;
  for (const auto& artifact : tree.artifacts) limit += 10 * artifact.size;
  os::remove_file(path);
  const auto file = os::File::create(path);
  std::uint64_t size = 0;
  const net::Sink append = [&](std::string_view bytes) {
    if (size > limit)
      throw Error(ErrorKind::untrusted, url.text() + " is far larger than this toolkit");
    file.write(size, bytes);
    size += bytes.size();
  };
  client.get(url, append, os::Cancellation());
}

bool is_s3(const std::string& place) { return lower_case(place).starts_with("s3://"); }

std::string first_of(const os::Variables& variables, const char* name, const char* other) {
  return variables.get(name).empty() ? variables.get(other) : variables.get(name);
}

std::string region_in(const os::Variables& variables) {
  const auto region = first_of(variables, "AWS_REGION", "AWS_DEFAULT_REGION");
  return region.empty() ? "us-east-1" : region;
}

net::Url url_of(const std::string& place, const os::Variables& variables,
                const std::string& region) {
  if (!is_s3(place)) return net::Url::parse(place);
  auto steps = split(place.substr(5), "/");
  if (steps.empty() || contains(steps.front(), ":") || contains(steps.front(), "@"))
    throw Error(ErrorKind::request, "--shared-cache names no bucket",
                "write it as s3://BUCKET/PREFIX, with the keys in the AWS_ variables");
  auto endpoint = first_of(variables, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  // Amazon's certificate does not cover a bucket with a dot as a host name.
  const bool is_bucket_a_host = endpoint.empty() && !contains(steps.front(), ".");
  if (endpoint.empty())
    endpoint = fmt::format("https://{}s3.{}.amazonaws.com",
                           is_bucket_a_host ? steps.front() + "." : "", region);
  if (is_bucket_a_host) steps.erase(steps.begin());
  return net::Url::parse(contains(endpoint, "://") ? endpoint : "https://" + endpoint) /
         join(steps, "/");
}

}  // namespace

SharedCache::SharedCache(std::string place, net::ClientOptions settings,
                         const os::Variables& variables, Progress& progress, bool is_read_only)
    : place_(std::move(place)),
      variables_(variables),
      progress_(progress),
      is_read_only_(is_read_only),
      url_(url_of(place_, variables, region_in(variables))) {
  settings.is_optional = true;
  settings.retries = std::min(settings.retries, 2U);
  connect(std::move(settings), region_in(variables));
}

void SharedCache::connect(net::ClientOptions settings, const std::string& region) {
  if (is_s3(place_)) {
    settings.aws = {region, variables_.get("AWS_ACCESS_KEY_ID"),
                    variables_.get("AWS_SECRET_ACCESS_KEY"), variables_.get("AWS_SESSION_TOKEN")};
    if (const auto bundle = variables_.get("AWS_CA_BUNDLE"); !bundle.empty())
      settings.ca_file = bundle;
  }
  url_ = url_of(place_, variables_, region);
  client_ = std::make_unique<net::Client>(std::move(settings), progress_);
}

void SharedCache::in_its_region(const std::function<void()>& request) {
  for (bool has_moved = false;; has_moved = true) {
    try {
      request();
      return;
    } catch (const net::WrongRegion& moved) {
      // It becomes part of the host to which the keys go.
      if (has_moved || moved.region().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
                           std::string::npos)
        throw;
      connect(client_->settings(), moved.region());
    } catch (const net::Forbidden& error) {
      // So S3 says "no such key" to whoever may not list the bucket.
      if (!is_s3(place_) || state_ == State::needs_ours) throw;
      throw net::NotFound(error.what(), error.hint());
    }
  }
}

bool SharedCache::has(const std::string& name) {
  try {
    in_its_region([&] { client_->size_of(url_ / name); });
    return true;
  } catch (const net::NotFound&) {
    return false;
  }
}

std::optional<store::Entries> SharedCache::load(const store::Cache& cache, const cuda::Tree& tree,
                                                unsigned threads) {
  const auto name = bundle_name(tree);
  if (state_ == State::out_of_order || !client_->can_reach(url_)) return std::nullopt;
  try {
    cache.prepare();
    const os::Scratch download(cache.staging() / "shared");
    const auto path = (url_ / name).local_path().value_or(download.path());
    if (!url_.local_path())
      in_its_region([&] { download_bundle(*client_, url_ / name, path, tree); });
    if (!os::exists(path)) return std::nullopt;
    if (read_bundle_tree(cache, path).key() != tree.key())
      throw Error(ErrorKind::untrusted, (url_ / name).text() + " holds another toolkit");
    auto restored = restore_bundle(cache, path, BundleSource::shared_cache, threads).front();
    // A folder's file may have been replaced between the two readings.
    if (restored.tree.key() != tree.key()) return std::nullopt;
    return std::move(restored.entries);
  } catch (const net::NotFound& error) {
    progress_.detail(error.what());
    state_ = State::needs_ours;
  } catch (const Error& error) {
    const bool is_down = error.kind() == ErrorKind::unavailable;
    state_ = is_down ? State::out_of_order : State::needs_ours;
    progress_.warn(fmt::format("going on without the shared cache{}: {}",
                               is_down && !is_read_only_ ? ", and could not save to it" : "",
                               error.what()));
  }
  return std::nullopt;
}

void SharedCache::save(const store::Cache& cache, const cuda::Tree& tree,
                       const store::Entries& entries, unsigned threads) {
  const auto name = bundle_name(tree);
  if (is_read_only_ || state_ == State::out_of_order || !client_->can_reach(url_)) return;
  try {
    if (state_ == State::unknown && has(name)) return;
    state_ = State::needs_ours;
    // Jobs that race write the same bytes, so whichever comes last does no harm.
    const os::Scratch upload(cache.staging() / "shared");
    write_bundle({{tree, entries}}, (url_ / name).local_path().value_or(upload.path()), threads);
    if (!url_.local_path())
      in_its_region(
          [&] { client_->put(url_ / name, os::File::open(upload.path()), os::Cancellation()); });
    progress_.note("saved to the shared cache");
  } catch (const Error& error) {
    progress_.warn(std::string("could not save to the shared cache: ") + error.what());
  }
}

}  // namespace minictk::install
