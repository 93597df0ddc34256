#include "minictk/os/filesystem.hpp"

#include <memory>

#include "minictk/os/machine.hpp"
#include "win32.hpp"

namespace minictk::os {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

Handle open_for_attributes(const Path& path, DWORD access) {
  auto* handle = CreateFileW(long_form(path).c_str(), access, share_all, nullptr, OPEN_EXISTING,
                             FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

// Virus scanners hold a new file open for a moment, which blocks renaming and deleting it.
template <class Attempt>
bool retry_while_held(const Attempt& attempt) {
  for (DWORD pause = 10; !attempt(); pause *= 2) {
    const auto code = GetLastError();
    if (pause > 6000 || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION))
      return false;
    Sleep(pause);
  }
  return true;
}

}  // namespace

std::optional<FileInfo> info(const Path& path) {
  WIN32_FILE_ATTRIBUTE_DATA data{};
  if (!GetFileAttributesExW(long_form(path).c_str(), GetFileExInfoStandard, &data)) {
    if (is_absent()) return std::nullopt;
    fail("look at", path);
  }
  const auto seconds = [](const FILETIME& time) {
    const auto ticks =
        static_cast<std::int64_t>(from_halves(time.dwHighDateTime, time.dwLowDateTime));
    return (ticks / ticks_a_second) - seconds_from_1601_to_1970;
  };
  FileInfo found{FileInfo::Type::file, from_halves(data.nFileSizeHigh, data.nFileSizeLow),
                 seconds(data.ftLastWriteTime)};
  found.access_time = seconds(data.ftLastAccessTime);
  // A file with a reparse point may be merely deduplicated or synced; a folder with one is a
  // junction.
  if ((data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    found.type = (data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0
                     ? FileInfo::Type::link
                     : FileInfo::Type::folder;
  }
  return found;
}

std::optional<FileInfo> info_behind(const Path& path) {
  const auto real = real_path(path);
  return real ? info(*real) : std::nullopt;
}

std::optional<FileIdentity> identity(const Path& file) {
  const auto handle = open_for_attributes(file, 0);
  return handle ? std::optional(identity_of(handle.get(), file)) : std::nullopt;
}

Strings list_folder(const Path& folder) {
  WIN32_FIND_DATAW entry{};
  const auto pattern = long_form(folder / "*");
  HANDLE search = INVALID_HANDLE_VALUE;
  // Another process holds a folder for a moment as it makes it. A denial is not worth a wait.
  retry_while_held([&] {
    search = FindFirstFileW(pattern.c_str(), &entry);
    return search != INVALID_HANDLE_VALUE || GetLastError() != ERROR_SHARING_VIOLATION;
  });
  Strings names;
  if (search == INVALID_HANDLE_VALUE) {
    if (!is_absent()) fail("list", folder);
    return names;
  }
  for (bool more = true; more; more = FindNextFileW(search, &entry)) {
    if (auto name = narrow(entry.cFileName); name != "." && name != "..")
      names.push_back(std::move(name));
  }
  const auto ending = GetLastError();
  FindClose(search);
  SetLastError(ending);
  if (ending != ERROR_NO_MORE_FILES) fail("list", folder);
  return names;
}

bool make_folder(const Path& path) {
  if (CreateDirectoryW(long_form(path).c_str(), nullptr)) return true;
  if (GetLastError() != ERROR_ALREADY_EXISTS) fail("create", path);
  return false;
}

void remove_file(const Path& path) {
  const auto name = long_form(path);
  const auto remove = [&] {
    if (DeleteFileW(name.c_str()) || is_absent() || RemoveDirectoryW(name.c_str())) return true;
    SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
    return DeleteFileW(name.c_str()) != 0;
  };
  if (!retry_while_held(remove)) fail("remove", path);
}

bool remove_folder_if_empty(const Path& path) { return RemoveDirectoryW(long_form(path).c_str()); }

bool rename(const Path& from, const Path& to) {
  bool is_blocked = false;
  const auto move = [&] {
    const auto existing = info(to);
    is_blocked =
        existing && existing->type == FileInfo::Type::folder && !remove_folder_if_empty(to);
    return is_blocked ||
           MoveFileExW(long_form(from).c_str(), long_form(to).c_str(), MOVEFILE_REPLACE_EXISTING);
  };
  if (!retry_while_held(move)) fail("rename", from);
  return !is_blocked;
}

bool try_hard_link(const Path& existing, const Path& link) {
  return CreateHardLinkW(long_form(link).c_str(), long_form(existing).c_str(), nullptr);
}

void make_symlink(const std::string& /*target*/, const Path& link) {
  throw Error(ErrorKind::request, "cannot create the link " + native(link),
              "assemble Linux toolkits on Linux");
}

// No tree here has links, so any that is found is not the one that was planned.
std::string read_symlink(const Path& /*link*/) { return {}; }

void touch(const Path& path) { set_mtime(path, seconds_now()); }

void set_mtime(const Path& path, std::int64_t seconds) {
  set_mtime_of(open_for_attributes(path, FILE_WRITE_ATTRIBUTES).get(), seconds);
}

void set_access_time(const Path& path, std::int64_t seconds) {
  const auto time = file_time(seconds);
  SetFileTime(open_for_attributes(path, FILE_WRITE_ATTRIBUTES).get(), nullptr, &time, nullptr);
}

bool reads_move_access_time(const Path& /*folder*/) { return true; }

// NTFS logs changes of names in their order, and has no call for this.
void sync_folder(const Path& /*folder*/) {}

// A file here has no mode.
bool is_as_i_would_make_it(const Path& /*file*/, bool /*executable*/) { return true; }

bool has_wrong_mode(const FileInfo& /*found*/, bool /*executable*/) { return false; }

// A read-only file could not be removed, so none is made here.
void make_read_only(const Path& /*file*/, bool /*executable*/) {}

bool restore_mode(const Path& /*file*/, const FileInfo& /*found*/, bool /*executable*/) {
  return true;
}

// A new file inherits those of its folder, as the old one did.
void copy_permissions(const Path& /*from*/, const Path& /*to*/) {}

bool can_execute(const Path& file) { return exists(file); }

std::uint64_t free_space(const Path& folder) {
  ULARGE_INTEGER available{};
  return GetDiskFreeSpaceExW(long_form(folder / "").c_str(), &available, nullptr, nullptr)
             ? available.QuadPart
             : UINT64_MAX;
}

Path absolute(const std::string& path) {
  // libstdc++ would keep the ".." of an absolute path, and take //server/share for a folder.
  std::wstring name(32768, L'\0');
  name.resize(GetFullPathNameW(widen(path.empty() ? "." : path).c_str(),
                               static_cast<DWORD>(name.size()), name.data(), nullptr));
  if (name.empty() || name.front() == L'\0') fail("find", Path(path));
  auto text = replace_all(narrow(name), "\\", "/");
  if (text.size() > 3 && text.ends_with('/')) text.pop_back();
  return Path(text);
}

std::optional<Path> real_path(const Path& path) {
  const auto handle = open_for_attributes(path, 0);
  if (!handle) return std::nullopt;
  std::wstring name(32768, L'\0');
  name.resize(
      GetFinalPathNameByHandleW(handle.get(), name.data(), static_cast<DWORD>(name.size()), 0));
  // RAM disks and some container volumes have no final name.
  if (name.empty()) return path;
  const auto text = replace_all(narrow(name), "\\", "/");
  return Path(text.starts_with("//?/UNC/") ? "/" + text.substr(7) : text.substr(4));
}

std::string native(const Path& path) { return replace_all(path.text(), "/", "\\"); }

}  // namespace minictk::os
