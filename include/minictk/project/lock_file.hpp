#pragma once

#include <vector>

#include "minictk/project/spec.hpp"

namespace minictk::project {

// minictk.lock: a request, and its answer for each platform. The same archives serve every subset.
struct LockFile {
  Spec request;
  std::vector<cuda::Tree> trees;
  // Counts only where the lock stands in for the request. The trees here are always whole.
  bool is_slim_by_default = false;
  // Format 1 kept only the answers.
  bool is_request_guessed = false;
  // Those that the request names, for each platform that has them.
  cuda::Trees tools = {};

  // A mistake is an ErrorKind::request with its line.
  static LockFile parse(const std::string& text, const std::string& origin);
  std::string to_text() const;

  const cuda::Tree* find(const cuda::Platform& platform) const;
  const cuda::Tree* find_tool(cuda::TreeKind kind, const cuda::Platform& platform) const;
  // Enters in each artifact that this lock names what it pins of its files.
  [[nodiscard]] cuda::Tree with_subset_digests(cuda::Tree tree) const;
  // Whether every archive has a pin for what a toolkit of this subset keeps.
  bool has_all_digests_of(Subset subset) const;
  bool pins_the_same(const LockFile& other) const;
  // A sentence for each platform, setting and component that this has and `next` lacks.
  Strings losses_in(const LockFile& next) const;
};

// An archive that a lock gains, loses or replaces. A version is empty where there is none.
struct LockChange {
  std::string platform;
  // "cuda" for the release itself.
  std::string name;
  std::string old_version;
  std::string new_version;
};
std::vector<LockChange> changes_between(const std::optional<LockFile>& earlier,
                                        const LockFile& next);

}  // namespace minictk::project
