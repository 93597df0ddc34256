#pragma once

#include <map>
#include <set>

#include "minictk/toolkit/plan.hpp"

namespace minictk::toolkit {

using Folders = std::set<std::string, std::less<>>;
void add_folders_above(std::string_view path, Folders& folders);

// A tree as it is, as far as a plan or the records concern it.
struct Observed {
  // What minictk put there, or was about to when it was stopped. A path may have one of each.
  std::multimap<std::string, Member> records = {};
  // All but folders. A file's hash is known only if its size is that of a record or of the plan.
  std::map<std::string, Member> files = {};
  Folders folders = {};
};

Members records_at(const Observed& observed, const std::string& path);
// Follows no link.
Observed observe(const Path& root, const TreePlan& plan, const Members& records);

struct Policy {
  // Otherwise files that are right stay as they are.
  bool replace_all = false;
  // There a root holds only one tree, and has no other to fall back on. So nothing is an obstacle,
  // and files keep their archives' dates unless they replace an edit.
  bool is_in_cache = false;
  bool copy = false;
};

struct Placement {
  const Item* item = nullptr;
  // It takes the place of other contents, so it must be newer than what was built from those.
  bool is_dated_now = false;
};

struct Changes {
  Members keep;
  std::vector<Placement> place;
  Strings remove;
  // Deepest first, and only if they are empty by then.
  Strings remove_folders;
  // The user's changes: in the way, and no longer needed.
  Strings set_aside;
  Strings leave;
  // The user's, and in the way. Nothing may be changed while there is one.
  Strings obstacles;
};

[[nodiscard]] Changes diff(const TreePlan& plan, const Observed& observed, Policy policy);

// What a power cut leaves of a file whose data had not reached the disk. An edit moves the mtime.
bool is_cut_short(const Member& found, const Member& record);

}  // namespace minictk::toolkit
