#pragma once

#include <map>
#include <optional>

#include "minictk/toolkit/plan.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {

// A prefix's own files as the entries that they came from, so that a change to it downloads nothing
// that it has, even when the cache is gone.
//
// For that the prefix keeps a list of each entry's members, and the originals of the few files that
// the plan rewrites. Every other member is found in the tree by its size and XXH3. Such an entry is
// only as good as the prefix, so it never enters the store: its paths are made up, and stand for
// the files in the tree.
class PrefixEntries {
 public:
  explicit PrefixEntries(Path root) : root_(std::move(root)) {}

  // Nothing unless `present` has intact files for as much of the artifact as `next` keeps.
  std::optional<store::Entry> recover(const toolkit::Toolkit& present, const cuda::Tree& next,
                                      const cuda::Artifact& artifact);
  bool has_recovered_any() const { return !real_files_.empty(); }

  // For `plan_tree`: a file of any entry, recovered or not.
  std::string read_and_keep(const Path& file);
  // Makes the plan name real files.
  void redirect(toolkit::TreePlan& plan) const;
  // Once the tree is as planned.
  void record(const toolkit::Toolkit& toolkit, const store::Entries& entries,
              const toolkit::TreePlan& plan) const;

 private:
  void load_records();
  std::optional<Path> find_intact(const Member& member) const;
  Path real_path_of(const Path& file) const;

  Path root_;
  std::optional<Members> listed_;
  // The tree's files, by XXH3.
  std::map<std::uint64_t, Member> in_tree_;
  std::map<std::string, Path> real_files_;
  // What the plan has read, by XXH3.
  std::map<std::uint64_t, std::string> originals_;
};

}  // namespace minictk::install
