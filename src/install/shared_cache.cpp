#include "minictk/install/shared_cache.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/install/bundle.hpp"

namespace minictk::install {
namespace {

net::Url bundle_url(const SharedCache& shared, const cuda::Selection& selection) {
  return shared.url / (selection.key() + ".tar.zst");
}

void download_bundle(const net::Client& client, const net::Url& url, const Path& path,
                     const cuda::Selection& selection) {
  // Generous, since zstd is at most some times worse than xz; it only stops an endless reply.
  std::uint64_t limit = 256 * limits::mebibyte;
  for (const auto& artifact : selection.artifacts) limit += 10 * artifact.size;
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

}  // namespace

SharedCache shared_cache_at(const std::string& place, net::Settings settings,
                            const os::Variables& variables, Progress& progress) {
  if (!lower_case(place).starts_with("s3://"))
    return {net::Url::parse(place), {std::move(settings), progress}};
  const auto first_of = [&](const char* name, const char* other) {
    return variables.get(name).empty() ? variables.get(other) : variables.get(name);
  };
  auto steps = split(place.substr(5), "/");
  if (steps.empty())
    throw Error(ErrorKind::request, "--shared-cache names no bucket",
                "write it as s3://BUCKET/PREFIX");
  auto region = first_of("AWS_REGION", "AWS_DEFAULT_REGION");
  if (region.empty()) region = "us-east-1";
  settings.aws = {region, variables.get("AWS_ACCESS_KEY_ID"),
                  variables.get("AWS_SECRET_ACCESS_KEY"), variables.get("AWS_SESSION_TOKEN")};
  if (const auto bundle = variables.get("AWS_CA_BUNDLE"); !bundle.empty())
    settings.ca_file = bundle;

  auto endpoint = first_of("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  // Amazon's certificate does not cover a bucket with a dot as a host name.
  const bool is_bucket_a_host = endpoint.empty() && !contains(steps.front(), ".");
  if (endpoint.empty())
    endpoint = fmt::format("https://{}s3.{}.amazonaws.com",
                           is_bucket_a_host ? steps.front() + "." : "", region);
  if (is_bucket_a_host) steps.erase(steps.begin());
  return {net::Url::parse(contains(endpoint, "://") ? endpoint : "https://" + endpoint) /
              join(steps, "/"),
          {std::move(settings), progress}};
}

std::optional<store::Entries> load_shared(const Sources& sources,
                                          const cuda::Selection& selection) {
  if (!sources.shared_cache) return std::nullopt;
  const auto& client = sources.shared_cache->client;
  const auto url = bundle_url(*sources.shared_cache, selection);
  if (!client.can_reach(url)) return std::nullopt;
  try {
    sources.cache.prepare();
    const os::Scratch download(sources.cache.staging() / "shared");
    const auto path = url.local_path().value_or(download.path());
    if (!url.local_path()) download_bundle(client, url, path, selection);
    if (!os::exists(path)) return std::nullopt;
    if (read_bundle_selection(sources, path).key() != selection.key())
      throw Error(ErrorKind::untrusted, url.text() + " holds another toolkit");
    auto restored = restore_bundle(sources, path);
    // A folder's file may have been replaced between the two readings.
    if (restored.selection.key() != selection.key()) return std::nullopt;
    sources.progress.note("restored from the shared cache");
    return std::move(restored.entries);
  } catch (const net::NotFound& error) {
    sources.progress.detail(error.what());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    sources.progress.warn(std::string("going on without the shared cache: ") + error.what());
  }
  return std::nullopt;
}

void save_shared(const Sources& sources, const cuda::Selection& selection,
                 const store::Entries& entries) {
  if (!sources.shared_cache || sources.shared_cache->is_read_only) return;
  const auto& client = sources.shared_cache->client;
  const auto url = bundle_url(*sources.shared_cache, selection);
  if (!client.can_reach(url)) return;
  try {
    // Jobs that race write the same bytes, so whichever comes last does no harm.
    const os::Scratch upload(sources.cache.staging() / "shared");
    write_bundle(sources, selection, entries, url.local_path().value_or(upload.path()));
    if (!url.local_path()) client.put(url, os::File::open(upload.path()), os::Cancellation());
    sources.progress.note("saved to the shared cache");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    sources.progress.warn(std::string("could not save to the shared cache: ") + error.what());
  }
}

}  // namespace minictk::install
