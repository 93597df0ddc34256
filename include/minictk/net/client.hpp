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

struct RangeRequest {
  ByteRange range;
  Sink sink;
  // That of an earlier reply. Another one is a Mismatch.
  std::optional<Edition> edition = {};
  // Gets what a server that ignores Range sends, from the file's first byte.
  Sink whole = {};
};

// Reads and writes HTTP(S) addresses and local files alike, with retries.
class Client {
 public:
  Client(ClientOptions settings, Progress& progress)
      : settings_(std::move(settings)), progress_(progress) {}

  const ClientOptions& settings() const { return settings_; }
  bool can_reach(const Url& url) const { return !settings_.offline || url.local_path(); }
  // Passes on the bytes from `offset`, each once: a reply that is cut, or ends before `size`, is
  // resumed.
  void get(const Url& url, const Sink& sink, const os::Cancellation& cancellation,
           std::uint64_t offset = 0, std::uint64_t size = 0) const;
  // Passes on exactly that range, retried and resumed alike. Nothing if the place does not serve
  // it.
  std::optional<Edition> get_range(const Url& url, RangeRequest request,
                                   const os::Cancellation& cancellation) const;
  // Within the limit for documents. A local folder gives the names in it.
  std::string get_text(const Url& url) const;
  void put(const Url& url, const os::File& file, const os::Cancellation& cancellation) const;

 private:
  void require_reachable(const Url& url) const;
  // Pauses before the next try, or throws.
  void recover(const Url& url, const Failure& failure, unsigned failures,
               const os::Cancellation& cancellation) const;

  ClientOptions settings_;
  Progress& progress_;
  std::unique_ptr<ConnectionPool> connections_ = std::make_unique<ConnectionPool>();
};

}  // namespace minictk::net
