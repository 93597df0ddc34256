#pragma once

#include <optional>

#include "minictk/select/context.hpp"

// The commands that write minictk.toml and minictk.lock. Each is a transaction:
//
// 1. Other writers are kept out, and only then are the files read.
// 2. Every name is found in a manifest, and both files are written under other names. A failure up
//    to here, such as a full disk, changes nothing.
// 3. The lock takes its name, and then the project file. If the command is killed between the two,
//    the project file is as before, so the same command does the same again.
// 4. The tree follows. Any later command finishes that, the same one too.
namespace minictk::select {

struct LockUpdate {
  Path path;
  std::optional<project::LockFile> earlier;
  project::LockFile next;
  bool is_needed = false;
  // The project file's new text, if it changes too.
  std::optional<std::string> project_text = {};
  // Of the keys that `lock` reports.
  Subset subset = Subset::all;
};

// Writes nothing with --dry-run.
LockUpdate update_lock(Context& context);

// In the current folder. Gives the path of the lock.
Path init_project(Context& context);
toolkit::Toolkit add_to_project(Context& context, const Strings& names);
toolkit::Toolkit remove_from_project(Context& context, const Strings& names);

}  // namespace minictk::select
