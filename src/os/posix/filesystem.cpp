#include "minictk/os/filesystem.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <tuple>

#include "failure.hpp"

namespace minictk::os {
namespace {

// Both are read before any thread starts; the second can be read only by setting it.
const uid_t this_user = ::geteuid();
const mode_t this_umask = [] {
  const auto mask = ::umask(0);
  ::umask(mask);
  return mask;
}();

bool is_usable(const FileInfo& found, bool executable) {
  return (found.mode & S_IRUSR) != 0 && (found.executable || !executable);
}

mode_t read_only_mode(bool executable) { return (executable ? 0555U : 0444U) & ~this_umask; }

FileInfo info_in(const struct stat& status) {
  FileInfo found{.size = static_cast<std::uint64_t>(status.st_size),
                 .mtime = status.st_mtime,
                 .executable = (status.st_mode & S_IXUSR) != 0,
                 .mode = status.st_mode & 07777U,
                 .is_mine = status.st_uid == this_user,
                 .is_hard_linked = status.st_nlink > 1,
                 .inode = status.st_ino,
                 .change_time = (status.st_ctim.tv_sec * 1'000'000'000) + status.st_ctim.tv_nsec,
                 .access_time = status.st_atime};
  if (S_ISREG(status.st_mode)) found.type = FileInfo::Type::file;
  if (S_ISDIR(status.st_mode)) found.type = FileInfo::Type::folder;
  if (S_ISLNK(status.st_mode)) found.type = FileInfo::Type::link;
  return found;
}

}  // namespace

std::optional<FileInfo> info(const Path& path) {
  struct stat status{};
  if (::lstat(path.text().c_str(), &status) != 0) {
    if (is_absent()) return std::nullopt;
    fail("look at", path);
  }
  return info_in(status);
}

std::optional<FileInfo> info_behind(const Path& path) {
  struct stat status{};
  return ::stat(path.text().c_str(), &status) == 0 ? std::optional(info_in(status)) : std::nullopt;
}

std::optional<FileIdentity> identity(const Path& file) {
  struct stat status{};
  if (::lstat(file.text().c_str(), &status) == 0)
    return FileIdentity{status.st_dev, status.st_ino, status.st_nlink};
  if (is_absent()) return std::nullopt;
  fail("look at", file);
}

Strings list_folder(const Path& folder) {
  const auto close = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> stream(::opendir(folder.text().c_str()));
  if (!stream && is_absent()) return {};
  if (!stream) fail("list", folder);
  Strings names;
  errno = 0;
  for (const dirent* entry = nullptr; (entry = ::readdir(stream.get())) != nullptr; errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) fail("list", folder);
  return names;
}

bool make_folder(const Path& path) {
  if (::mkdir(path.text().c_str(), 0777) == 0) return true;
  if (errno != EEXIST) fail("create", path);
  return false;
}

void remove_file(const Path& path) {
  if (::unlink(path.text().c_str()) != 0 && !is_absent()) fail("remove", path);
}

bool remove_folder_if_empty(const Path& path) { return ::rmdir(path.text().c_str()) == 0; }

bool rename(const Path& from, const Path& to) {
  if (std::rename(from.text().c_str(), to.text().c_str()) == 0) return true;
  if (errno != ENOTEMPTY && errno != EEXIST && errno != EISDIR) fail("rename", from);
  return false;
}

bool try_hard_link(const Path& existing, const Path& link) {
  return ::link(existing.text().c_str(), link.text().c_str()) == 0;
}

void make_symlink(const std::string& target, const Path& link) {
  if (::symlink(target.c_str(), link.text().c_str()) != 0) fail("create the link", link);
}

std::string read_symlink(const Path& link) {
  std::array<char, PATH_MAX> target{};
  const auto size = ::readlink(link.text().c_str(), target.data(), target.size());
  if (size < 0) fail("read", link);
  return {target.data(), static_cast<std::size_t>(size)};
}

void touch(const Path& path) { ::utimensat(AT_FDCWD, path.text().c_str(), nullptr, 0); }

void set_mtime(const Path& path, std::int64_t seconds) {
  const std::array<timespec, 2> times = {{{seconds, 0}, {seconds, 0}}};
  ::utimensat(AT_FDCWD, path.text().c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

void set_access_time(const Path& path, std::int64_t seconds) {
  const std::array<timespec, 2> times = {{{seconds, 0}, {0, UTIME_OMIT}}};
  ::utimensat(AT_FDCWD, path.text().c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

bool reads_move_access_time(const Path& folder) {
  struct statvfs status{};
  return ::statvfs(folder.text().c_str(), &status) != 0 || (status.f_flag & ST_NOATIME) == 0;
}

void sync_folder(const Path& folder) { File::open(folder).sync(); }

bool is_as_i_would_make_it(const Path& file, bool executable) {
  const auto found = info(file);
  return found && found->is_mine && found->mode == read_only_mode(executable);
}

void make_read_only(const Path& file, bool executable) {
  if (::chmod(file.text().c_str(), read_only_mode(executable)) != 0)
    fail("change the mode of", file);
}

bool has_wrong_mode(const FileInfo& found, bool executable) {
  const bool endangers_others = found.is_hard_linked && (found.mode & 07222U) != 0;
  return !is_usable(found, executable) || endangers_others;
}

bool restore_mode(const Path& file, const FileInfo& found, bool executable) {
  if (!has_wrong_mode(found, executable)) return true;
  const auto mode = is_usable(found, executable) ? found.mode & 0555U : read_only_mode(executable);
  return ::chmod(file.text().c_str(), mode) == 0 || is_usable(found, executable);
}

void copy_permissions(const Path& from, const Path& to) {
  struct stat status{};
  if (::stat(from.text().c_str(), &status) != 0) fail("look at", from);
  // Only root may give a file away, and some filesystems have no modes.
  if (::chown(to.text().c_str(), status.st_uid, status.st_gid) != 0)
    std::ignore = ::chown(to.text().c_str(), this_user, status.st_gid);
  ::chmod(to.text().c_str(), status.st_mode & 0777U);
}

bool can_execute(const Path& file) { return ::access(file.text().c_str(), X_OK) == 0; }

std::uint64_t free_space(const Path& folder) {
  struct statvfs status{};
  // Some network filesystems report no size at all.
  if (::statvfs(folder.text().c_str(), &status) != 0 || status.f_blocks == 0) return UINT64_MAX;
  return status.f_bavail * status.f_frsize;
}

Path absolute(const std::string& path) {
  // Most are so already, and std::filesystem takes each one apart.
  if (path.starts_with('/') && !path.ends_with('/') && !contains(path, "/.") &&
      !contains(path, "//"))
    return Path(path);
  std::error_code failure;
  auto text =
      std::filesystem::absolute(path.empty() ? "." : path, failure).lexically_normal().string();
  if (failure)
    throw Error(ErrorKind::machine, "cannot find the current folder: " + failure.message(),
                "change to a folder that exists");
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return Path(text);
}

std::optional<Path> real_path(const Path& path) {
  std::array<char, PATH_MAX> resolved{};
  if (::realpath(path.text().c_str(), resolved.data()) == nullptr) return std::nullopt;
  return Path(resolved.data());
}

std::string native(const Path& path) { return path.text(); }

}  // namespace minictk::os
