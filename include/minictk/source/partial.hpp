#pragma once

#include "minictk/cuda/manifest.hpp"
#include "minictk/net/download.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/source/mirrors.hpp"

namespace minictk::source {

// The archive is the one that the manifest names, so no other mirror can do better.
class UnsafeArchive : public Error {
 public:
  explicit UnsafeArchive(const std::string& message)
      : Error(
            ErrorKind::untrusted, message,
            "it matches the manifest's checksum, so report it to whoever publishes that manifest") {
  }
};

// An archive on its way. What a failed or killed run leaves of it is resumed by the next.
class Partial {
 public:
  // Without the archive's lock, a name of its own is used and nothing is resumed.
  Partial(const Path& path, bool is_locked);
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial();

  const os::File& file() const { return file_; }

  // Calls `attempt`, which calls `download` with that address, until the bytes are right or the
  // mirror has had its tries. Wrong bytes are dropped, and a mirror is not blamed for those that it
  // did not send.
  void fill(const Mirrors& mirrors, const net::Url& url, const cuda::Artifact& artifact,
            const std::function<void()>& attempt);
  void download(const Mirrors& mirrors, const net::Url& url, const cuda::Artifact& artifact,
                const std::function<void(std::uint64_t)>& on_growth,
                const os::Cancellation& cancellation);

  void remove();
  void move_to(const Path& destination);

 private:
  os::Scratch private_name_;
  Path path_;
  os::File file_;
  net::Reading reading_;
  bool is_open_ = true;
};

}  // namespace minictk::source
