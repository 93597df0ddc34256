#include "minictk/install/use_marks.hpp"

#include <algorithm>

#include "minictk/toolkit/plan.hpp"

namespace minictk::install {

using Locks = toolkit::Toolkit::Locks;
using Mode = os::Lock::Mode;

UseMarks::UseMarks(const Path& root, Place::Kind kind, const store::Cache& cache,
                   Progress& progress)
    : root_(root), progress_(progress) {
  const auto real = os::real_path(root).value_or(root);
  const bool is_cached =
      real.parent() == os::real_path(cache.toolkits()) || root.parent() == cache.toolkits();
  files_.push_back(is_cached ? cache.use_lock(real.name())
                             : root / toolkit::records_folder / "in-use");
  if (kind == Place::Kind::project_prefix)
    files_.push_back(cache.use_lock(Sha256::of(real.text()).hex().substr(0, 32)));
}

// The second file is a spare, so a cache that cannot be written is no cause for a warning.
Progress& UseMarks::progress_for(const Path& file) const {
  static Progress silent;
  return file == files_.front() ? progress_ : silent;
}

Locks UseMarks::mark() const {
  Locks locks;
  for (const auto& file : files_) {
    locks.push_back(std::make_shared<os::Lock>(
        os::Lock::wait(file, Mode::in_use, "another minictk to finish with " + os::native(root_),
                       progress_for(file))));
  }
  return locks;
}

std::optional<Locks> UseMarks::try_exclude() const {
  Locks locks;
  for (const auto& file : files_) {
    auto lock = os::Lock::try_take(file, Mode::not_in_use, progress_for(file));
    if (!lock) return std::nullopt;
    locks.push_back(std::make_shared<os::Lock>(std::move(*lock)));
  }
  return locks;
}

Locks UseMarks::exclude(std::chrono::seconds timeout) const {
  Locks locks;
  for (const auto& file : files_) {
    locks.push_back(std::make_shared<os::Lock>(
        os::Lock::wait(file, Mode::not_in_use, "a command that is using " + os::native(root_),
                       progress_for(file), os::Cancellation(), timeout)));
  }
  return locks;
}

std::optional<bool> UseMarks::is_marked_by_ancestor() const {
  std::vector<os::LockHolder> holders;
  for (const auto& file : files_)
    std::ranges::copy(os::find_lock_holders(file), std::back_inserter(holders));
  if (holders.empty()) return std::nullopt;
  return std::ranges::any_of(holders, &os::LockHolder::is_ancestor);
}

}  // namespace minictk::install
