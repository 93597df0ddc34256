#pragma once

#include <map>

#include "minictk/base/text.hpp"
#include "minictk/store/receipt.hpp"

// What users and their builds have done to a cached toolkit without minictk.
namespace minictk::install {

// The paths of the files that were added or edited, and of the edits that a repair has set aside.
Strings find_users_files(const Path& root);

// When a toolkit's files were last read; 0 for never.
struct Reads {
  // Of its headers and links, which no other toolkit has; or else its last use through minictk.
  std::int64_t own = 0;
  // Of its hard links, by their inodes.
  std::map<std::uint64_t, std::int64_t> shared = {};
};

Reads find_reads(const Path& root, const Members& members, std::int64_t last_known_use);
// One for each. A read of a hard link counts for every toolkit that has it, unless one of those is
// known to have been in use then.
std::vector<std::int64_t> last_uses(const std::vector<Reads>& toolkits);

// As `store::check_and_restore_metadata`, but this reading does not count as a use.
bool check_without_trace(const Path& root, const Member& member, store::Depth depth);

}  // namespace minictk::install
