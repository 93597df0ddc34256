#include "minictk/os/lock.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"

namespace minictk::os {
namespace {

std::optional<File> open_lock_file(const Path& path, Progress& progress) {
  try {
    make_folders(path.parent());
    return File::open_or_create(path);
  } catch (const Error& error) {
    // Reading is enough for a lock, so another user's, or one on a read-only mount, still serves.
    if (is_visible(path)) return File::open_if_present(path);
    if (exists(path.parent()) || dynamic_cast<const Denied*>(&error) != nullptr)
      progress.warn(std::string("going on without a lock: ") + error.what());
    return std::nullopt;
  }
}

File::LockResult try_lock(File& file, Lock::Mode mode) {
  if (mode == Lock::Mode::shared || mode == Lock::Mode::exclusive)
    return file.try_lock(mode == Lock::Mode::exclusive);
  return file.try_process_lock(mode == Lock::Mode::not_in_use);
}

std::string with_holders(const std::string& awaited, const Path& path) {
  Strings holders;
  for (const auto& holder : find_lock_holders(path))
    holders.push_back(fmt::format("process {} {}", holder.process_id, in_quotes(holder.program)));
  return holders.empty() ? awaited : fmt::format("{} ({})", awaited, join(holders, ", "));
}

bool still_names(const Path& path, const File& file) {
  const auto named = identity(real_path(path).value_or(path));
  return named.value_or(FileIdentity()).index == file.identity().index;
}

void sweep_abandoned(const Path& base_name) {
  for (const auto& name : list_folder(base_name.parent())) {
    if (!Scratch::is_name_for(base_name, name)) continue;
    const auto folder = base_name.parent() / name;
    const auto found = info(folder);
    if (!found || !found->is_mine || found->type != FileInfo::Type::folder ||
        !exists(folder / ".locked"))
      continue;
    const auto file = File::open_if_present(folder / ".lock");
    if (file && file->try_lock(true) == File::LockResult::taken) remove_tree(folder);
  }
}

}  // namespace

std::optional<Lock> Lock::try_take(const Path& path, Mode mode, Progress& progress) {
  Lock lock;
  lock.file_ = open_lock_file(path, progress);
  if (!lock.file_) return lock;
  const auto result = try_lock(*lock.file_, mode);
  if (result == File::LockResult::busy) return std::nullopt;
  // The last holder may have removed the file, and a lock on a removed file excludes nobody.
  if (result == File::LockResult::taken && !still_names(path, *lock.file_)) return std::nullopt;
  if (result == File::LockResult::unsupported) {
    progress.warn(
        "this filesystem has no locks, so downloads are neither shared nor resumed, and nothing "
        "keeps a toolkit from being removed while it is in use");
    lock.file_.reset();
  }
  return lock;
}

Lock Lock::wait(const Path& path, Mode mode, const std::string& awaited, Progress& progress,
                const Cancellation& cancellation, std::chrono::seconds timeout) {
  constexpr int tries_a_second = 50;
  for (int tries = 0;; ++tries) {
    if (auto lock = try_take(path, mode, progress)) return std::move(*lock);
    if (tries == tries_a_second) progress.note("waiting for " + with_holders(awaited, path));
    if (tries >= timeout.count() * tries_a_second) {
      throw Error(ErrorKind::machine,
                  fmt::format("gave up after {} s of waiting for {}", timeout.count(),
                              with_holders(awaited, path)),
                  "try again once it has ended");
    }
    cancellation.sleep(std::chrono::milliseconds(1000 / tries_a_second));
  }
}

void Lock::keep_across_exec() const {
  if (file_) file_->keep_across_exec();
}

TransientLock::TransientLock(Path path, const std::string& awaited, Progress& progress)
    : path_(std::move(path)) {
  for (auto folder = path_.parent(); !exists(folder) && folder != folder.parent();
       folder = folder.parent())
    made_.push_back(folder);
  // Opening it would make a file wherever it leads.
  if (info(path_).value_or(FileInfo()).type == FileInfo::Type::link) remove_file(path_);
  // The last holder may remove the folder just as the file is to be made in it.
  for (int tries = 0; tries < 3 && !lock_.is_held(); ++tries) {
    lock_ = Lock::wait(path_, Lock::Mode::exclusive, awaited, progress);
    if (!lock_.is_held() && exists(path_)) break;
  }
}

TransientLock::~TransientLock() {
  try {
    if (lock_.is_held()) remove_file(path_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next holder removes it.
  }
  lock_ = Lock();
  for (const auto& folder : made_) remove_folder_if_empty(folder);
}

LockedScratch::LockedScratch(const Path& base_name) : folder_(base_name) {
  try {
    sweep_abandoned(base_name);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): they harm nothing by staying.
  }
  make_folders(path());
  Progress silent;
  lock_ = Lock::wait(path() / ".lock", Lock::Mode::exclusive, "a sweep", silent);
  // Only now does it count for a sweep, which would else find it free for a moment.
  File::create(path() / ".locked").close();
}

}  // namespace minictk::os
