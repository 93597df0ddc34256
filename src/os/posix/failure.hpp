#pragma once

#include <sys/statvfs.h>

#include <cerrno>
#include <system_error>

#include "minictk/os/file.hpp"

namespace minictk::os {

[[noreturn]] inline void fail(const char* action, const Path& path) {
  const int code = errno;
  const auto message = std::string("cannot ") + action + " " + path.text() + ": " +
                       std::generic_category().message(code);
  struct statvfs disk{};
  if (code == ENOSPC && ::statvfs(path.parent().text().c_str(), &disk) == 0 && disk.f_files > 0 &&
      disk.f_favail == 0)
    throw Error(ErrorKind::machine, message + " (the disk is out of inodes)",
                "remove some files, or use another disk");
  if (code == ENOSPC || code == EDQUOT) throw DiskFull(message);
  if (code == EACCES || code == EPERM || code == EROFS)
    throw Denied(message,
                 "check its permissions, or name another folder with --cache-dir or --prefix");
  throw Error(ErrorKind::machine, message,
              code == EMFILE ? "raise `ulimit -n`, or try --jobs 1" : "");
}

inline bool is_absent() { return errno == ENOENT || errno == ENOTDIR; }

}  // namespace minictk::os
