#pragma once

#include <windows.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "minictk/base/text.hpp"
#include "minictk/os/file.hpp"

namespace minictk::os {

inline std::wstring widen(const std::string& text) {
  return std::filesystem::path(std::u8string(text.begin(), text.end())).wstring();
}

inline std::string narrow(const std::wstring& text) {
  const auto encoded = std::filesystem::path(text).u8string();
  return {encoded.begin(), encoded.end()};
}

// The \\?\ form has no 260-character limit, whatever the registry says.
inline std::wstring long_form(const Path& path) {
  const auto text = replace_all(path.text(), "/", "\\");
  return widen(text.starts_with(R"(\\)") ? R"(\\?\UNC)" + text.substr(1) : R"(\\?\)" + text);
}

inline std::string last_error_text() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

[[noreturn]] inline void fail(const char* action, const Path& path) {
  const auto code = GetLastError();
  const auto reason = last_error_text();
  const auto message = std::string("cannot ") + action + " " + path.text() + ": " + reason;
  if (code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL) throw DiskFull(message);
  if (code == ERROR_ACCESS_DENIED)
    throw Denied(message, "check its permissions, and close the programs that use it");
  throw Error(ErrorKind::machine, message);
}

inline bool is_absent() {
  const auto code = GetLastError();
  return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
         code == ERROR_INVALID_NAME || code == ERROR_DIRECTORY;
}

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::int64_t ticks_a_second = 10'000'000;
constexpr std::int64_t seconds_from_1601_to_1970 = 11'644'473'600;

inline std::uint64_t from_halves(DWORD high, DWORD low) {
  return (std::uint64_t{high} << 32U) | low;
}

inline FileIdentity identity_of(HANDLE handle, const Path& path) {
  BY_HANDLE_FILE_INFORMATION data{};
  if (!GetFileInformationByHandle(handle, &data)) fail("look at", path);
  return {data.dwVolumeSerialNumber, from_halves(data.nFileIndexHigh, data.nFileIndexLow),
          data.nNumberOfLinks};
}

inline FILETIME file_time(std::int64_t seconds) {
  const auto ticks =
      static_cast<std::uint64_t>((seconds + seconds_from_1601_to_1970) * ticks_a_second);
  return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32U)};
}

inline void set_mtime_of(HANDLE handle, std::int64_t seconds) {
  const auto time = file_time(seconds);
  SetFileTime(handle, nullptr, &time, &time);
}

}  // namespace minictk::os
