#pragma once

#include <optional>
#include <string>

#include "minictk/base/progress.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/file.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::os {

struct LockHolder {
  std::uint64_t process_id = 0;
  std::string program;
  // Then it waits for this process, and waiting for it in turn would never end.
  bool is_ancestor = false;
};

// The other processes that have a lock on this file, as far as the system tells.
std::vector<LockHolder> find_lock_holders(const Path& path);

// A lock on a file. Where one cannot be had at all (a read-only cache, some network filesystems)
// the object holds nothing, a warning says so, and the work goes on under names of its own.
class Lock {
 public:
  enum class Mode : std::uint8_t {
    shared,
    exclusive,
    // The same two for a toolkit's use. They last through `become` and end with that program, so a
    // server that it leaves behind holds nothing. A process may have only one such lock on a file.
    in_use,
    not_in_use,
  };

  // Says after a second that it is waiting for `awaited`, and throws after `timeout`. Both messages
  // name the processes that have the lock.
  static Lock wait(const Path& path, Mode mode, const std::string& awaited, Progress& progress,
                   const Cancellation& cancellation = Cancellation(),
                   std::chrono::seconds timeout = std::chrono::hours(1));
  // Nothing if another process has it.
  static std::optional<Lock> try_take(const Path& path, Mode mode, Progress& progress);

  bool is_held() const { return file_.has_value(); }
  void keep_across_exec() const;

 private:
  std::optional<File> file_;
};

// An exclusive lock among the user's files, which leaves neither its file nor the folders that were
// made for it behind, unless they have been filled. Whoever opened the file before it was unlinked
// finds, once it has the lock, that the name leads elsewhere, and tries again.
class TransientLock {
 public:
  TransientLock(Path path, const std::string& awaited, Progress& progress);
  TransientLock(const TransientLock&) = delete;
  TransientLock& operator=(const TransientLock&) = delete;
  ~TransientLock();

  bool is_held() const { return lock_.is_held(); }

 private:
  Path path_;
  // Deepest first.
  std::vector<Path> made_;
  Lock lock_;
};

// A scratch folder outside the cache, where no prune would find it after a kill. It is locked while
// it lives, so the next one of the same base name can tell the abandoned ones, and removes them.
class LockedScratch {
 public:
  explicit LockedScratch(const Path& base_name);

  const Path& path() const { return folder_.path(); }

 private:
  Scratch folder_;
  Lock lock_;
};

}  // namespace minictk::os
