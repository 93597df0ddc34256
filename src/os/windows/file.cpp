#include "minictk/os/file.hpp"

#include <algorithm>

#include "win32.hpp"

namespace minictk::os {
namespace {

HANDLE as_handle(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

std::intptr_t open_handle(const Path& path, DWORD access, DWORD disposition) {
  return reinterpret_cast<std::intptr_t>(CreateFileW(long_form(path).c_str(), access, share_all,
                                                     nullptr, disposition, FILE_ATTRIBUTE_NORMAL,
                                                     nullptr));
}

OVERLAPPED at(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return position;
}

DWORD one_call_size(std::size_t size) {
  return static_cast<DWORD>(std::min<std::size_t>(size, 1U << 30U));
}

}  // namespace

std::optional<File> File::open_if_present(const Path& path) {
  const auto opened = open_handle(path, GENERIC_READ, OPEN_EXISTING);
  if (opened != closed) return File(opened, path);
  if (is_absent()) return std::nullopt;
  fail("open", path);
}

// No file is made read-only: that would stop users' own clean-up, and Git's.
File File::create(const Path& path, Permissions /*permissions*/) {
  const auto opened = open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
  if (opened == closed) fail("create", path);
  return {opened, path};
}

File File::open_or_create(const Path& path) {
  const auto opened = open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  if (opened == closed) fail("write", path);
  return {opened, path};
}

File::~File() {
  if (handle_ != closed) CloseHandle(as_handle(handle_));
}

void File::close() {
  if (!CloseHandle(as_handle(std::exchange(handle_, closed)))) fail("write", path_);
}

std::size_t File::read(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t total = 0;
  for (DWORD got = 1; got > 0 && total < buffer.size(); total += got) {
    auto position = at(offset + total);
    if (!ReadFile(as_handle(handle_), &buffer[total], one_call_size(buffer.size() - total), &got,
                  &position)) {
      if (GetLastError() == ERROR_HANDLE_EOF) break;
      fail("read", path_);
    }
  }
  return total;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  for (DWORD put = 0; !bytes.empty(); bytes.remove_prefix(put), offset += put) {
    auto position = at(offset);
    if (!WriteFile(as_handle(handle_), bytes.data(), one_call_size(bytes.size()), &put, &position))
      fail("write", path_);
  }
}

std::uint64_t File::size() const {
  LARGE_INTEGER size{};
  if (!GetFileSizeEx(as_handle(handle_), &size)) fail("read", path_);
  return static_cast<std::uint64_t>(size.QuadPart);
}

FileIdentity File::identity() const { return identity_of(as_handle(handle_), path_); }

void File::sync() const {
  if (!FlushFileBuffers(as_handle(handle_))) fail("write", path_);
}

void File::resize(std::uint64_t size) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  if (!SetFileInformationByHandle(as_handle(handle_), FileEndOfFileInfo, &end, sizeof end))
    fail("write", path_);
}

void File::reserve(std::uint64_t size) const {
  FILE_ALLOCATION_INFO allocation{};
  allocation.AllocationSize.QuadPart = static_cast<LONGLONG>(size);
  SetFileInformationByHandle(as_handle(handle_), FileAllocationInfo, &allocation,
                             sizeof allocation);
}

void File::set_mtime(std::int64_t seconds) const { set_mtime_of(as_handle(handle_), seconds); }

// NTFS cannot share blocks; hard links serve there and on ReFS alike.
bool File::reflink_from(const File& /*source*/) const { return false; }

File::LockResult File::try_lock(bool exclusive) const {
  auto position = at(0);
  const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  if (LockFileEx(as_handle(handle_), flags, 0, 1, 0, &position)) return LockResult::taken;
  return GetLastError() == ERROR_LOCK_VIOLATION ? LockResult::busy : LockResult::unsupported;
}

// No handle is inherited, so every lock is this process's alone.
// NOLINTNEXTLINE(readability-make-member-function-const): on POSIX it moves the descriptor.
File::LockResult File::try_process_lock(bool exclusive) { return try_lock(exclusive); }

// Here `become` waits for the command, so the file stays open by itself.
void File::keep_across_exec() const {}

}  // namespace minictk::os
