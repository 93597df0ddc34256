#pragma once

#include <string>

#include "minictk/base/digest.hpp"
#include "minictk/base/progress.hpp"
#include "minictk/net/transfer.hpp"

namespace minictk::net {

// The place answered, and has no such file.
class NotFound : public Error {
 public:
  NotFound(const std::string& message, const std::string& hint)
      : Error(ErrorKind::unavailable, message, hint) {}
};

// HTTP 403, which is also how a bucket that may not be listed says "no such file".
class Forbidden : public Error {
 public:
  Forbidden(const std::string& message, const std::string& hint)
      : Error(ErrorKind::unavailable, message, hint) {}
};

// S3 has the bucket in another region than the one that the request was signed for.
class WrongRegion : public Error {
 public:
  WrongRegion(const std::string& message, std::string region)
      : Error(ErrorKind::unavailable, message), region_(std::move(region)) {}
  const std::string& region() const { return region_; }

 private:
  std::string region_;
};

// The bytes are not those that were promised.
class Mismatch : public Error {
 public:
  explicit Mismatch(const std::string& message, const std::string& hint = "try another --mirror",
                    Sha256 archive = {})
      : Error(ErrorKind::untrusted, message, hint), archive_(std::move(archive)) {}
  // The digest that was expected, where a whole archive was.
  const Sha256& archive() const { return archive_; }

 private:
  Sha256 archive_;
};

// How far one file has been read, and how the rest is asked for.
struct Reading {
  std::uint64_t offset = 0;
  // Of the whole file; 0 until it is known.
  std::uint64_t size = 0;
  // Without Range, the file is read from its start and the bytes before `offset` are dropped.
  bool may_use_range = true;
  // Whether any byte came from a reply to Range.
  bool has_used_range = false;
};

struct RangeRequest {
  ByteRange range;
  Sink sink;
  // The version that an earlier reply has shown. A different one throws Mismatch. With none, a
  // time-out is not retried, since some proxies stall on every request that has a Range.
  std::optional<FileVersion> version = {};
};

// Reads and writes HTTP(S) addresses and local files alike, with retries.
class Client {
 public:
  Client(ClientOptions settings, Progress& progress)
      : settings_(std::move(settings)), progress_(progress) {}

  const ClientOptions& settings() const { return settings_; }
  bool can_reach(const Url& url) const { return !settings_.offline || url.local_path(); }
  // Passes on the rest of a file, each byte once. A reply that is cut, or ends before the file's
  // size, is resumed by Range. If that fails for good, the file is asked for without Range.
  void get(const Url& url, const Sink& sink, const os::Cancellation& cancellation,
           Reading& reading) const;
  void get(const Url& url, const Sink& sink, const os::Cancellation& cancellation) const;
  // Passes on exactly that range, retried and resumed alike. Nothing if the place answers with
  // other bytes.
  std::optional<FileVersion> get_range(const Url& url, RangeRequest request,
                                       const os::Cancellation& cancellation) const;
  // The size that the place states, or 0. Throws as `get` would, but reads next to nothing.
  std::uint64_t size_of(const Url& url) const;
  // Within the limit for documents. A local folder gives the names in it.
  std::string get_text(const Url& url) const;
  void put(const Url& url, const os::File& file, const os::Cancellation& cancellation) const;

 private:
  void require_reachable(const Url& url) const;
  // One request for the rest of a file.
  std::optional<Failure> get_once(const Url& url, const Sink& sink,
                                  const os::Cancellation& cancellation, Reading& reading,
                                  bool& caps_replies) const;
  bool is_final(const Failure& failure, unsigned failures) const;
  // Pauses before the next try, or throws.
  void pause_or_throw(const Url& url, const Failure& failure, unsigned failures,
                      const os::Cancellation& cancellation) const;

  ClientOptions settings_;
  Progress& progress_;
  std::unique_ptr<ConnectionPool> connections_ = std::make_unique<ConnectionPool>();
};

}  // namespace minictk::net
