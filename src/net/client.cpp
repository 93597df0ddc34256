#include "minictk/net/client.hpp"

#include <fmt/format.h>

#include <random>

#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::net {
namespace {

constexpr auto mirror_hint =
    "check the address, and that the mirror holds this release and component";

void read_local(const Path& path, const Sink& sink, const os::Cancellation& cancellation,
                std::uint64_t offset) {
  const auto file = os::is_folder(path) ? std::nullopt : os::File::open_if_present(path);
  if (!file) throw NotFound("there is no file " + os::native(path), mirror_hint);
  std::string buffer(1U << 19U, '\0');
  while (const auto got = file->read(offset, buffer)) {
    cancellation.check();
    sink({buffer.data(), got});
    offset += got;
  }
}

// The jitter keeps a fleet that failed together from coming back together.
std::chrono::milliseconds back_off(unsigned failures) {
  const unsigned pause = 250U << std::min(failures - 1, 6U);
  return std::chrono::milliseconds(pause + (std::random_device()() % (pause / 4)));
}

}  // namespace

void Client::require_reachable(const Url& url) const {
  if (can_reach(url)) return;
  throw Error(ErrorKind::unavailable, url.text() + " is not cached, and minictk is offline",
              "run once without --offline, restore a bundle, or name a folder with --mirror");
}

void Client::recover(const Url& url, const Failure& failure, unsigned failures,
                     const os::Cancellation& cancellation) const {
  const auto message = fmt::format("{}: {}", url.text(), failure.reason);
  if (failure.status == 404 || failure.status == 410)
    throw NotFound(message + " (not found)", mirror_hint);
  if (failure.status == 403) throw Forbidden(message, failure.hint);
  if (!failure.is_transient || failures > settings_.retries) {
    throw Error(ErrorKind::unavailable,
                failures > 1 ? fmt::format("{} (tried {} times)", message, failures) : message,
                failure.hint.empty()
                    ? "check the network and any proxy, or name another place with --mirror"
                    : failure.hint);
  }
  progress_.note(message + "; retrying");
  cancellation.sleep(std::max<std::chrono::milliseconds>(back_off(failures), failure.retry_after));
}

void Client::get(const Url& url, const Sink& sink, const os::Cancellation& cancellation,
                 std::uint64_t offset, std::uint64_t size) const {
  require_reachable(url);
  progress_.detail("GET " + url.text());
  if (const auto path = url.local_path()) {
    read_local(*path, sink, cancellation, offset);
    return;
  }
  const Sink counting = [&](std::string_view bytes) {
    sink(bytes);
    offset += bytes.size();
  };
  for (unsigned failures = 0;;) {
    const auto start = offset;
    auto failure = connections_->perform({url, counting, start}, settings_, cancellation);
    // The server's file ends before `offset`: the caller's check of the size reports that.
    if (failure && failure->status == 416) return;
    if (!failure && (offset >= size || offset == start || settings_.retries == 0)) return;
    if (!failure) continue;
    // A long download over a poor link is not given up while it keeps advancing.
    failures = offset - start >= limits::mebibyte ? 1 : failures + 1;
    recover(url, *failure, failures, cancellation);
  }
}

std::string Client::get_text(const Url& url) const {
  if (const auto path = url.local_path(); path && os::is_folder(*path))
    return join(os::list_folder(*path), "\n");
  std::string text;
  const Sink append = [&](std::string_view bytes) {
    if (text.size() + bytes.size() > limits::document_bytes) {
      throw Error(
          ErrorKind::untrusted,
          fmt::format("{} is past the limit of {}", url.text(), human_size(limits::document_bytes)),
          mirror_hint);
    }
    text += bytes;
  };
  get(url, append, os::Cancellation());
  return text;
}

void Client::put(const Url& url, const os::File& file, const os::Cancellation& cancellation) const {
  require_reachable(url);
  progress_.detail("PUT " + url.text());
  for (unsigned failures = 1;; ++failures) {
    const auto failure =
        connections_->perform({.url = url, .upload = &file}, settings_, cancellation);
    if (!failure) return;
    recover(url, *failure, failures, cancellation);
  }
}

}  // namespace minictk::net
