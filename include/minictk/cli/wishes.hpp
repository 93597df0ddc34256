#pragma once

#include "minictk/cli/invocation.hpp"
#include "minictk/cli/project_file.hpp"
#include "minictk/install/lock_file.hpp"

namespace minictk::cli {

// What the flags, the variables, the project file and its lock ask for, in that order of
// precedence.
class Wishes {
 public:
  explicit Wishes(const Invocation& invocation);

  // Whether a flag or variable, and not only a file, says anything of which toolkit.
  static bool are_typed(const Arguments& arguments);
  // Whether anything names a release or components.
  bool name_a_toolkit() const;

  cuda::Platform platform() const;
  // For `lock` and `mirror`.
  std::vector<cuda::Platform> platforms() const;
  // Where nothing else names a release, the request starts from `fallback`.
  cuda::Request request(const cuda::Platform& platform,
                        const cuda::Selection* fallback = nullptr) const;

  const Path& lock_path() const { return lock_path_; }
  const std::optional<install::LockFile>& lock() const { return lock_; }
  // Adds the project file's line to an error about a component that is named there.
  Error located(const Error& error) const;

 private:
  cuda::WantedRelease release(const cuda::Selection* fallback) const;

  const Invocation& invocation_;
  const Arguments& arguments_;
  ProjectFile project_;
  Path lock_path_;
  std::optional<install::LockFile> lock_;
};

}  // namespace minictk::cli
