#pragma once

#include <cerrno>
#include <system_error>

#include "minictk/os/file.hpp"

namespace minictk::os {

[[noreturn]] inline void fail(const char* action, const Path& path) {
  const int code = errno;
  const auto message = std::string("cannot ") + action + " " + path.text() + ": " +
                       std::generic_category().message(code);
  if (code == ENOSPC || code == EDQUOT) throw DiskFull(message);
  const bool is_denied = code == EACCES || code == EPERM || code == EROFS;
  throw Error(ErrorKind::machine, message,
              is_denied
                  ? "check its permissions, or name another folder with --cache-dir or --prefix"
                  : "");
}

inline bool is_absent() { return errno == ENOENT || errno == ENOTDIR; }

}  // namespace minictk::os
