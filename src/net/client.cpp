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

void require_same(const Url& url, std::optional<FileVersion>& known, const FileVersion& seen) {
  if (known && *known != seen) throw Mismatch(url.text() + " changed between two requests");
  known = seen;
}

bool needs_range(const Reading& reading) { return reading.offset > 0 && reading.may_use_range; }

bool has_the_rest(const Reply& reply, const Reading& reading) {
  const auto stated_size = reply.version.size;
  if (reply.range && reply.range->offset > reading.offset) return false;
  if (!needs_range(reading)) return true;
  // Only its length tells the whole file from a part with a wrong status, or a firewall's page.
  if (!reply.range) return reading.size > 0 && stated_size == reading.size;
  return reading.size == 0 || stated_size == 0 || stated_size == reading.size;
}

// A long download over a poor link is not given up while it keeps advancing.
unsigned count_failure(unsigned failures, std::uint64_t new_bytes) {
  return new_bytes >= limits::mebibyte ? 1 : failures + 1;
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

bool Client::is_final(const Failure& failure, unsigned failures) const {
  return !failure.is_transient || failures > settings_.retries;
}

void Client::pause_or_throw(const Url& url, const Failure& failure, unsigned failures,
                            const os::Cancellation& cancellation) const {
  const auto message = fmt::format("{}: {}", url.text(), failure.reason);
  if (settings_.aws && !failure.region.empty() && failure.region != settings_.aws->region)
    throw WrongRegion(message + " (the bucket is in another region)", failure.region);
  if (failure.status == 404 || failure.status == 410)
    throw NotFound(message + " (not found)", mirror_hint);
  if (failure.status == 403) throw Forbidden(message, failure.hint);
  if (is_final(failure, failures)) {
    throw Error(ErrorKind::unavailable,
                failures > 1 ? fmt::format("{} (tried {} times)", message, failures) : message,
                failure.hint.empty()
                    ? "check the network and any proxy, or name another place with --mirror"
                    : failure.hint);
  }
  progress_.note(message + "; retrying");
  cancellation.sleep(std::max<std::chrono::milliseconds>(back_off(failures), failure.retry_after));
}

std::optional<Failure> Client::get_once(const Url& url, const Sink& sink,
                                        const os::Cancellation& cancellation, Reading& reading,
                                        bool& caps_replies) const {
  const auto start = reading.offset;
  const bool has_range = needs_range(reading);
  bool is_wrong = false;
  // Of the body's next byte, within the file.
  std::uint64_t position = 0;
  const auto wants_body = [&](const Reply& reply) {
    is_wrong = !has_the_rest(reply, reading);
    if (is_wrong) return false;
    if (reading.size == 0) reading.size = reply.version.size;
    if (reply.range) position = reply.range->offset;
    if (reply.range && !has_range && reply.range->end() < reply.version.size) caps_replies = true;
    if (has_range) reading.has_used_range = true;
    return true;
  };
  const Sink pass_on_what_is_new = [&](std::string_view bytes) {
    const auto known = std::min<std::uint64_t>(reading.offset - position, bytes.size());
    position += bytes.size();
    if (known == bytes.size()) return;
    sink(bytes.substr(known));
    reading.offset = position;
  };
  auto failure = connections_->perform({.url = url,
                                        .sink = pass_on_what_is_new,
                                        .offset = has_range ? start : 0,
                                        .wants_body = wants_body},
                                       settings_, cancellation);
  if (failure) return failure;
  if (is_wrong || (has_range && reading.offset == start))
    return Failure{"it did not send the bytes that were asked for"};
  return std::nullopt;
}

void Client::get(const Url& url, const Sink& sink, const os::Cancellation& cancellation,
                 Reading& reading) const {
  require_reachable(url);
  progress_.detail("GET " + url.text());
  if (const auto path = url.local_path()) {
    read_local(*path, sink, cancellation, reading.offset);
    return;
  }
  // A server that sends only a part even without Range can be read in no other way.
  bool caps_replies = false;
  for (unsigned failures = 0;;) {
    const auto start = reading.offset;
    const bool had_range = needs_range(reading);
    auto failure = get_once(url, sink, cancellation, reading, caps_replies);
    const auto new_bytes = reading.offset - start;
    if (!failure) {
      if (reading.offset >= reading.size) return;
      // The server's file seems to end early: the caller's check of the size reports that.
      if (!had_range && (new_bytes == 0 || settings_.retries == 0)) return;
      failure = failure_of_a_short_reply(new_bytes);
      if (!failure) continue;
    }
    const auto counted = count_failure(failures, new_bytes);
    if (had_range && is_final(*failure, counted) && !caps_replies) {
      progress_.note(fmt::format("{}: {}; asking without Range", url.text(), failure->reason));
      reading.may_use_range = false;
      continue;
    }
    failures = counted;
    pause_or_throw(url, *failure, failures, cancellation);
  }
}

void Client::get(const Url& url, const Sink& sink, const os::Cancellation& cancellation) const {
  Reading reading;
  get(url, sink, cancellation, reading);
}

std::optional<FileVersion> Client::get_range(const Url& url, RangeRequest request,
                                             const os::Cancellation& cancellation) const {
  require_reachable(url);
  const bool is_first = !request.version;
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
    require_same(url, request.version, {.size = file.size, .date = std::to_string(file.mtime)});
    return offset == end ? request.version : std::nullopt;
  }

  const auto wants_body = [&](const Reply& reply) {
    if (!reply.range || reply.range->offset != offset || reply.range->size > end - offset)
      return false;
    require_same(url, request.version, reply.version);
    return true;
  };
  for (unsigned failures = 0; offset < end;) {
    const auto start = offset;
    auto failure = connections_->perform(
        {.url = url, .sink = counting, .offset = start, .end = end, .wants_body = wants_body},
        settings_, cancellation);
    if (offset == end) break;
    if (!failure && offset == start) return std::nullopt;
    if (!failure) failure = failure_of_a_short_reply(offset - start);
    if (!failure) continue;
    if (is_first && failure->is_time_out) failure->is_transient = false;
    failures = count_failure(failures, offset - start);
    pause_or_throw(url, *failure, failures, cancellation);
  }
  return request.version;
}

std::uint64_t Client::size_of(const Url& url) const {
  require_reachable(url);
  const os::Cancellation cancellation;
  try {
    const auto version = get_range(url, {{0, 1}, [](std::string_view) {}}, cancellation);
    if (version) return version->size;
  } catch (const Error& error) {
    if (url.local_path()) throw;
    progress_.detail(std::string(error.what()) + "; asking without Range");
  }
  if (url.local_path()) return 0;

  std::uint64_t size = 0;
  const auto wants_body = [&](const Reply& reply) {
    size = reply.version.size;
    return false;
  };
  auto failure =
      connections_->perform({.url = url, .wants_body = wants_body}, settings_, cancellation);
  if (failure) {
    // The request with Range has had the retries.
    failure->is_transient = false;
    pause_or_throw(url, *failure, 1, cancellation);
  }
  return size;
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
    pause_or_throw(url, *failure, failures, cancellation);
  }
}

}  // namespace minictk::net
