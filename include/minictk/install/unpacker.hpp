#pragma once

#include "minictk/archive/input.hpp"
#include "minictk/archive/scheduler.hpp"
#include "minictk/archive/writer.hpp"
#include "minictk/base/progress.hpp"
#include "minictk/cuda/tree.hpp"

namespace minictk::archive {
struct XzIndex;
}

namespace minictk::install {

// Writes what a tree keeps of one archive into a folder, which it empties first. A tar's
// members come in any order, so it guesses what to keep, and reads again if it was wrong.
//
// Both ways throw source::UnsafeArchive for one that is refused.
class Unpacker {
 public:
  Unpacker(const cuda::Tree& tree, const cuda::Artifact& artifact, Subset subset,
           archive::Scheduler& scheduler)
      : artifact_(artifact),
        subset_(subset),
        for_windows_(tree.platform.is_windows()),
        scheduler_(scheduler) {}

  bool is_zip() const;
  Members read_whole(archive::Input& input, const Path& folder,
                     const os::Cancellation& cancellation) const;
  // Nothing if this archive can only be read whole.
  std::optional<Members> read_parts(archive::Input& input, const Path& folder, Progress& progress,
                                    const os::Cancellation& cancellation) const;

 private:
  using LeaveOut = std::function<bool(const Member&)>;

  LeaveOut guess(bool expects_stubs) const;
  Members read(archive::Input& input, const archive::XzIndex* index, const Path& folder,
               const LeaveOut& leave_out, const os::Cancellation& cancellation) const;

  const cuda::Artifact& artifact_;
  Subset subset_;
  bool for_windows_;
  archive::Scheduler& scheduler_;
};

}  // namespace minictk::install
