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
                std::uint64_t offset, std::uint64_t end = UINT64_MAX) {
  const auto file = os::is_folder(path) ? std::nullopt : os::File::open_if_present(path);
  if (!file) throw NotFound("there is no file " + os::native(path), mirror_hint);
  std::string buffer(1U << 19U, '\0');
  while (const auto got = file->read(offset, std::span(buffer).first(std::min<std::uint64_t>(
                                                 buffer.size(), end - offset)))) {
    cancellation.check();
    sink({buffer.data(), got});
    offset += got;
  }
}

void require_same(const Url& url, std::optional<Edition>& known, const Edition& seen) {
  if (known && *known != seen) throw Mismatch(url.text() + " changed between two requests");
  known = seen;
}

bool refuses_ranges(const Failure& failure) {
  return failure.status == 400 || failure.status == 405 || failure.status == 416 ||
         failure.status == 501;
}

// A server may cap its replies, but one that gives a few bytes a request would never finish.
std::optional<Failure> failure_of_a_short_reply(std::uint64_t bytes) {
  if (bytes >= 16 * limits::least_bytes_a_second) return std::nullopt;
  return Failure{.reason = fmt::format("it sent only {} bytes of the rest", bytes),
                 .is_transient = true};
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
  if (settings_.aws && !failure.region.empty() && failure.region != settings_.aws->region)
    throw WrongRegion(message + " (the bucket is in another region)", failure.region);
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
    if (!failure) failure = failure_of_a_short_reply(offset - start);
    if (!failure) continue;
    // A long download over a poor link is not given up while it keeps advancing.
    failures = offset - start >= limits::mebibyte ? 1 : failures + 1;
    recover(url, *failure, failures, cancellation);
  }
}

std::optional<Edition> Client::get_range(const Url& url, RangeRequest request,
                                         const os::Cancellation& cancellation) const {
  require_reachable(url);
  auto offset = request.range.offset;
  const auto end = request.range.end();
  progress_.detail(fmt::format("GET {}, bytes {}-{}", url.text(), offset, end - 1));
  const Sink counting = [&](std::string_view bytes) {
    if (bytes.size() > end - offset) throw Mismatch(url.text() + " sent more than was asked for");
    request.sink(bytes);
    offset += bytes.size();
  };
  if (const auto path = url.local_path()) {
    read_local(*path, counting, cancellation, offset, end);
    const auto file = os::info(os::real_path(*path).value_or(*path)).value_or(os::FileInfo());
    require_same(url, request.edition, {.size = file.size, .date = std::to_string(file.mtime)});
    return offset == end ? request.edition : std::nullopt;
  }

  bool is_served = true;
  const auto on_reply = [&](const Reply& reply) {
    is_served = reply.range && reply.range->offset == offset && reply.range->size <= end - offset;
    if (!is_served) return reply.range ? Sink() : request.whole;
    require_same(url, request.edition, reply.edition);
    return Sink(counting);
  };
  for (unsigned failures = 0; offset < end;) {
    const auto start = offset;
    auto failure = connections_->perform(
        {.url = url, .offset = start, .end = end, .on_reply = on_reply}, settings_, cancellation);
    if (!is_served || (failure ? refuses_ranges(*failure) : offset == start)) return std::nullopt;
    if (!failure && offset < end) failure = failure_of_a_short_reply(offset - start);
    if (!failure) continue;
    failures = offset - start >= limits::mebibyte ? 1 : failures + 1;
    recover(url, *failure, failures, cancellation);
  }
  return request.edition;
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
