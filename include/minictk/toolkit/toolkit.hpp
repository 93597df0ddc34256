#pragma once

#include <memory>

#include "minictk/cuda/tree.hpp"
#include "minictk/os/lock.hpp"
#include "minictk/store/entry.hpp"
#include "minictk/toolkit/arrival.hpp"

namespace minictk::toolkit {

// An assembled tree, as its stamp describes it. The stamp is there only while no change is under
// way, and names no absolute path, so a tree that has one is whole, wherever it has been moved.
struct Toolkit {
  using Locks = std::vector<std::shared_ptr<os::Lock>>;

  Path root;
  cuda::Tree tree;
  // One for each artifact.
  store::EntryIds entries = {};
  bool is_copied = false;
  Strings patched = {};
  Members probes = {};
  Arrivals arrivals = {};
  // What the stamp's layout says of the folder. The defaults are those of today's.
  bool is_outdated = false;
  // Otherwise they are hard links into the store, and there is no folder of links for the linker.
  bool has_own_headers = true;
  // Otherwise a library beside torch could only be a stub, and builds rest on that.
  bool could_keep_libraries = true;
  // Otherwise a prefix may have been made for a project, and not say so.
  bool would_name_its_project = true;
  // Keeps it from being removed or changed for another while this object, or a copy, lives.
  Locks in_use = {};

  // Nothing if the stamp is absent or damaged.
  static std::optional<Toolkit> open(const Path& root);
  // The same, or else what a change that is not finished is to make of the tree.
  static std::optional<Toolkit> intended(const Path& root);
  std::string stamp_text() const;

  bool has_arrived(const std::string& stem) const;
  // The stems of the libraries that are on offer and have not.
  Strings only_on_offer() const;

  // Whether every file comes from an archive whose SHA-256 was checked; and what else any does.
  bool is_verified() const;
  bool rests_on_a_bundle() const;
  bool rests_on_unverified_ranges() const;
  // Looks only at the probes and the shared files, unless the machine has restarted since
  // `note_use`: files are not synced, so a power cut may have emptied any of them.
  bool spot_check_and_restore_metadata() const;
  void note_use() const;
  // Whether lib/ holds a name that nvcc's folder of links to it lacks.
  bool has_users_libraries() const;
  // The paths that are missing or changed.
  Strings find_damage(store::Depth depth) const;
};

Path stamp_path(const Path& root);
Path next_stamp_path(const Path& root);
Path receipt_path(const Path& root);
Path journal_path(const Path& root);
// How the names of the folders begin to which the user's changes are moved.
Path shelf_path(const Path& root);
// Lists the files that may be hard links.
Path shared_files_path(const Path& root);

// Headers are nearly all of a toolkit's files, and the ones that people edit, so each tree has its
// own. The rest are few enough to be checked at every use.
bool may_be_shared(const Member& member);

// Throws for a root that nvcc would hand to a shell, or that PATH cannot hold.
void refuse_unusable_root(const Path& root, bool on_windows);

}  // namespace minictk::toolkit
