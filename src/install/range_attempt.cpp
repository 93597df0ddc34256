#include "minictk/install/range_attempt.hpp"

#include <fmt/format.h>

#include "minictk/install/remote_archive.hpp"

namespace minictk::install {

std::optional<Unpacked> RangeAttempt::try_mirror(const net::Url& url,
                                                 const os::Cancellation& cancellation) {
  if (options_.trust == nullptr || !mirrors_.client().can_reach(url)) return std::nullopt;
  if (!options_.trust->may_read_ranges_from(artifact_, url.identity())) return std::nullopt;
  const Spool::Location spool{spool_path(cache_.downloads(), artifact_.sha256, url), is_locked_};
  const auto falling_back = [&](const Error& error) {
    return fmt::format("reading all of {}, since its ranges failed: {}", artifact_.label(),
                       error.what());
  };
  try {
    if (auto unpacked = read(url, spool, cancellation)) return unpacked;
  } catch (const net::NotFound& error) {
    // No warning, since a mirror need not hold every archive.
    mirrors_.progress().note(falling_back(error));
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable && error.kind() != ErrorKind::untrusted) throw;
    mirrors_.progress().warn(falling_back(error));
    // If the network is down, the download fails too, and the next run resumes these ranges.
    if (error.kind() == ErrorKind::unavailable) return std::nullopt;
  }
  if (is_locked_) os::remove_tree(spool.path);
  return std::nullopt;
}

std::optional<Unpacked> RangeAttempt::read(const net::Url& url, const Spool::Location& spool,
                                           const os::Cancellation& cancellation) {
  auto& progress = mirrors_.progress();
  RemoteArchive remote(mirrors_, url, artifact_, spool, cancellation);
  const store::Staging staging(cache_, artifact_.sha256.hex());
  auto members = unpacker_.read_parts(remote, staging.files(), progress, cancellation);
  if (!members) return std::nullopt;

  const auto files = kept_files_digest(staging.files(), *members, subset_);
  if (const auto expected = options_.trust->locked_digest_of(artifact_);
      expected && *expected != files) {
    doubted_digest_ = expected;
    throw net::Mismatch(describe_mismatch(url.text(), files, *expected));
  }
  const auto id = options_.trust->id_of_ranges(artifact_, files);
  Unpacked unpacked{staging.publish(id, std::move(*members), options_.replace),
                    remote.bytes_read()};
  options_.trust->remember_ranges(id, artifact_);
  progress.note(fmt::format("  read {} of {} ({})", human_size(unpacked.bytes_read),
                            artifact_.label(), human_size(artifact_.size)));
  return unpacked;
}

void RangeAttempt::settle_doubt_about_digest(const Path& files, const Members& members) const {
  if (!doubted_digest_) return;
  const auto digest = kept_files_digest(files, members, subset_);
  if (digest != *doubted_digest_)
    throw WrongDigest(describe_mismatch(artifact_.label(), digest, *doubted_digest_));
}

std::string RangeAttempt::describe_mismatch(const std::string& place, const Sha256& files,
                                            const Sha256& expected) const {
  return fmt::format("checksum mismatch: the {} files of {} have the SHA-256 {}, not {}",
                     row_of(subset_).name, place, files.hex(), expected.hex());
}

}  // namespace minictk::install
