#pragma once

#include <optional>

#include "minictk/install/place.hpp"
#include "minictk/toolkit/toolkit.hpp"

// Who is building on a toolkit. A command marks its use by locking a file for as long as it runs.
//
// Such a lock ends when its process closes any descriptor of the file, as a build does that copies
// or hashes its source tree. So a project's prefix has a second file, in the cache.
namespace minictk::install {

class UseMarks {
 public:
  // `root` lies in the cache, or is a prefix.
  UseMarks(const Path& root, Place::Kind kind, const store::Cache& cache, Progress& progress);

  // Keeps the toolkit from being removed or changed for another.
  toolkit::Toolkit::Locks mark() const;

  // These keep new marks out. The first gives nothing if there is one; the second waits.
  std::optional<toolkit::Toolkit::Locks> try_exclude() const;
  toolkit::Toolkit::Locks exclude(std::chrono::seconds timeout) const;

  // Whether a command that has started this one has a mark; nothing if the system does not tell.
  std::optional<bool> is_marked_by_ancestor() const;

 private:
  Progress& progress_for(const Path& file) const;

  Path root_;
  std::vector<Path> files_;
  Progress& progress_;
};

}  // namespace minictk::install
