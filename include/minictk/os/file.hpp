#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "minictk/base/error.hpp"
#include "minictk/base/path.hpp"

namespace minictk::os {

// The system refused for lack of space or quota.
class DiskFull : public Error {
 public:
  explicit DiskFull(const std::string& message)
      : Error(ErrorKind::machine, message, "free some space, or use another disk") {}
};

// The system refused for lack of permission.
class Denied : public Error {
 public:
  Denied(const std::string& message, const std::string& hint)
      : Error(ErrorKind::machine, message, hint) {}
};

struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t index = 0;
  std::uint64_t names = 1;
};

// An open file. Reads and writes take an offset, so threads can share one.
class File {
 public:
  struct Permissions {
    bool executable = false;
    bool read_only = false;
  };
  enum class LockResult : std::uint8_t { taken, busy, unsupported };

  // Nothing if there is no such file.
  static std::optional<File> open_if_present(const Path& path);
  static File open(const Path& path);
  // Fails if anything is at `path`, a link included.
  static File create(const Path& path, Permissions permissions);
  static File create(const Path& path) { return create(path, Permissions{}); }
  static File open_or_create(const Path& path);

  File(File&& other) noexcept
      : handle_(std::exchange(other.handle_, closed)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(path_, other.path_);
    return *this;
  }
  ~File();

  // Reads less than the buffer holds only at the end of the file.
  std::size_t read(std::uint64_t offset, std::span<char> buffer) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  std::uint64_t size() const;
  FileIdentity identity() const;
  void sync() const;
  void resize(std::uint64_t size) const;
  // Tells the filesystem how large the file will be. Only a hint.
  void reserve(std::uint64_t size) const;
  // The access time too.
  void set_mtime(std::int64_t seconds) const;
  // Shares `source`'s blocks, where the filesystem can.
  bool reflink_from(const File& source) const;
  // Held until the file is closed.
  LockResult try_lock(bool exclusive) const;
  // The same, but no child inherits it. Closing any descriptor of this file in this process ends
  // it.
  LockResult try_process_lock(bool exclusive);
  // Keeps the file, and so its lock, open in the program that `become` starts.
  void keep_across_exec() const;
  // Network filesystems report a failed write only here.
  void close();

 private:
  static constexpr std::intptr_t closed = -1;
  File(std::intptr_t handle, Path path) : handle_(handle), path_(std::move(path)) {}
  std::intptr_t handle_;
  Path path_;
};

}  // namespace minictk::os
