#include "minictk/os/file.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "failure.hpp"

namespace minictk::os {
namespace {

int descriptor(std::intptr_t handle) { return static_cast<int>(handle); }

}  // namespace

std::optional<File> File::open_if_present(const Path& path) {
  // A read by minictk must not pass for a build's. Only a file's owner may ask for that.
  int opened = ::open(path.text().c_str(), O_RDONLY | O_CLOEXEC | O_NOATIME);
  if (opened < 0 && errno == EPERM) opened = ::open(path.text().c_str(), O_RDONLY | O_CLOEXEC);
  if (opened >= 0) return File(opened, path);
  if (is_absent()) return std::nullopt;
  fail("open", path);
}

File File::create(const Path& path, Permissions permissions) {
  const mode_t mode =
      0444U | (permissions.read_only ? 0 : 0222U) | (permissions.executable ? 0111U : 0);
  const int opened = ::open(path.text().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (opened < 0) fail("create", path);
  return {opened, path};
}

File File::open_or_create(const Path& path) {
  const int opened = ::open(path.text().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (opened < 0) fail("write", path);
  return {opened, path};
}

File::~File() {
  if (handle_ != closed) ::close(descriptor(handle_));
}

void File::close() {
  if (::close(descriptor(std::exchange(handle_, closed))) != 0) fail("write", path_);
}

std::size_t File::read(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t total = 0;
  while (total < buffer.size()) {
    const auto got = ::pread(descriptor(handle_), &buffer[total], buffer.size() - total,
                             static_cast<off_t>(offset + total));
    if (got < 0) fail("read", path_);
    if (got == 0) break;
    total += static_cast<std::size_t>(got);
  }
  return total;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto put =
        ::pwrite(descriptor(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0) fail("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(put));
    offset += static_cast<std::uint64_t>(put);
  }
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor(handle_), &status) != 0) fail("read", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

FileIdentity File::identity() const {
  struct stat status{};
  if (::fstat(descriptor(handle_), &status) != 0) fail("look at", path_);
  return {status.st_dev, status.st_ino, status.st_nlink};
}

void File::sync() const {
  // Some filesystems cannot sync a folder, or anything.
  if (::fsync(descriptor(handle_)) != 0 && errno != EINVAL && errno != ENOTSUP)
    fail("write", path_);
}

void File::resize(std::uint64_t size) const {
  if (::ftruncate(descriptor(handle_), static_cast<off_t>(size)) != 0) fail("write", path_);
}

void File::reserve(std::uint64_t size) const {
  ::fallocate(descriptor(handle_), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
}

void File::set_mtime(std::int64_t seconds) const {
  const std::array<timespec, 2> times = {{{seconds, 0}, {seconds, 0}}};
  // Where this is refused, the file's digest is compared instead of its time.
  ::futimens(descriptor(handle_), times.data());
}

bool File::reflink_from(const File& source) const {
  return ::ioctl(descriptor(handle_), FICLONE, descriptor(source.handle_)) == 0;
}

File::LockResult File::try_lock(bool exclusive) const {
  if (::flock(descriptor(handle_), (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0)
    return LockResult::taken;
  return errno == EWOULDBLOCK ? LockResult::busy : LockResult::unsupported;
}

File::LockResult File::try_process_lock(bool exclusive) {
  // Above the numbers that a shell script would redirect, and so close. It cannot move once it is
  // locked, since closing the old number would end the lock.
  for (const int lowest : {100, 10}) {
    const int moved = ::fcntl(descriptor(handle_), F_DUPFD_CLOEXEC, lowest);
    if (moved < 0) continue;
    ::close(descriptor(std::exchange(handle_, moved)));
    break;
  }

  struct flock whole_file{};
  whole_file.l_type = exclusive ? F_WRLCK : F_RDLCK;
  whole_file.l_whence = SEEK_SET;
  if (::fcntl(descriptor(handle_), F_SETLK, &whole_file) == 0) return LockResult::taken;
  if (errno == EAGAIN || errno == EACCES) return LockResult::busy;
  // Who may not write the file cannot lock it alone, but can see that nobody else has it.
  if (errno != EBADF || ::fcntl(descriptor(handle_), F_GETLK, &whole_file) != 0)
    return LockResult::unsupported;
  return whole_file.l_type == F_UNLCK ? LockResult::taken : LockResult::busy;
}

void File::keep_across_exec() const {
  if (::fcntl(descriptor(handle_), F_SETFD, 0) != 0) fail("keep open", path_);
}

}  // namespace minictk::os
