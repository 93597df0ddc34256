#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "minictk/base/byte_range.hpp"
#include "minictk/base/text.hpp"
#include "minictk/net/url.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/file.hpp"

// One HTTP request. Deciding whether to make another is the client's job.
namespace minictk::net {

using Sink = std::function<void(std::string_view)>;

struct AwsCredentials {
  std::string region;
  std::string access_key;
  std::string secret_key;
  std::string session_token;
};

struct ClientOptions {
  std::chrono::seconds timeout{30};
  unsigned retries = 4;
  // minictk can do without this server, so it waits out neither a time-out nor a long Retry-After.
  bool is_optional = false;
  bool offline = false;
  std::string ca_file = {};
  std::string ca_folder = {};
  std::string netrc_file = {};
  std::optional<AwsCredentials> aws = {};
};

// What tells one version of a file from the next, as far as its server says.
struct FileVersion {
  std::uint64_t size = 0;
  std::string tag = {};
  std::string date = {};

  bool operator==(const FileVersion&) const = default;
};

struct Reply {
  // Nothing unless it is a 206 whose headers agree on the part that it holds.
  std::optional<ByteRange> range;
  // With no range, the size is that of the body. It is 0 if the server states none.
  FileVersion version;
};

struct Transfer {
  Url url;
  // Gets the body as it is, which need not be the part that was asked for.
  Sink sink = {};
  // Either of these two makes it a request with Range.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> end = {};
  // Called before the body. False ends the request, which is then no failure.
  std::function<bool(const Reply&)> wants_body = {};
  // Makes it a PUT.
  const os::File* upload = nullptr;
};

struct Failure {
  std::string reason;
  std::string hint = {};
  long status = 0;
  bool is_transient = false;
  std::chrono::seconds retry_after{0};
  // Where S3 says that the bucket is.
  std::string region = {};
  bool is_time_out = false;
};

// Keeps connections open between requests. Threads may share it, and never wait for each other:
// a request borrows an idle libcurl handle, with its connections, or makes one more.
class ConnectionPool {
 public:
  [[nodiscard]] std::optional<Failure> perform(const Transfer& transfer,
                                               const ClientOptions& settings,
                                               const os::Cancellation& cancellation);

 private:
  std::shared_ptr<void> borrow();

  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

std::string library_versions();

}  // namespace minictk::net
