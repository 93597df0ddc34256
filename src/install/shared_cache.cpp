#include "minictk/install/shared_cache.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/install/bundle.hpp"

namespace minictk::install {
namespace {

std::string bundle_name(const cuda::Selection& selection) { return selection.key() + ".tar.zst"; }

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

SharedCache SharedCache::at(const std::string& place, net::Settings settings,
                            const os::Variables& variables, Progress& progress) {
  if (!lower_case(place).starts_with("s3://"))
    return {net::Url::parse(place), {std::move(settings), progress}, progress};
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
          {std::move(settings), progress},
          progress};
}

std::optional<store::Entries> SharedCache::load(const store::Cache& cache,
                                                const cuda::Selection& selection,
                                                unsigned threads) const {
  const auto bundle = url / bundle_name(selection);
  if (!client.can_reach(bundle)) return std::nullopt;
  try {
    cache.prepare();
    const os::Scratch download(cache.staging() / "shared");
    const auto path = bundle.local_path().value_or(download.path());
    if (!bundle.local_path()) download_bundle(client, bundle, path, selection);
    if (!os::exists(path)) return std::nullopt;
    if (read_bundle_selection(cache, path).key() != selection.key())
      throw Error(ErrorKind::untrusted, bundle.text() + " holds another toolkit");
    auto restored = restore_bundle(cache, path, threads);
    // A folder's file may have been replaced between the two readings.
    if (restored.selection.key() != selection.key()) return std::nullopt;
    progress.note("restored from the shared cache");
    return std::move(restored.entries);
  } catch (const net::NotFound& error) {
    progress.detail(error.what());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    progress.warn(std::string("going on without the shared cache: ") + error.what());
  }
  return std::nullopt;
}

void SharedCache::save(const store::Cache& cache, const cuda::Selection& selection,
                       const store::Entries& entries, unsigned threads) const {
  const auto bundle = url / bundle_name(selection);
  if (is_read_only || !client.can_reach(bundle)) return;
  try {
    // Jobs that race write the same bytes, so whichever comes last does no harm.
    const os::Scratch upload(cache.staging() / "shared");
    write_bundle(selection, entries, bundle.local_path().value_or(upload.path()), threads);
    if (!bundle.local_path()) client.put(bundle, os::File::open(upload.path()), os::Cancellation());
    progress.note("saved to the shared cache");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    progress.warn(std::string("could not save to the shared cache: ") + error.what());
  }
}

}  // namespace minictk::install
