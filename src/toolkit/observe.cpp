#include <unordered_map>

#include "minictk/os/machine.hpp"
#include "minictk/toolkit/diff.hpp"

namespace minictk::toolkit {
namespace {

class Observer {
 public:
  Observer(const Path& root, const TreePlan& plan, const Members& records) : root_(root) {
    for (const auto& record : records) observed_.records.emplace(record.path, record);
    for (const auto& item : plan.items) planned_.emplace(item.member.path, &item.member);
  }

  Observed run(const Strings& planned_folders) {
    Folders folders(planned_folders.begin(), planned_folders.end());
    for (const auto& [path, member] : planned_) add_folders_above(path, folders);
    for (const auto& [path, record] : observed_.records) add_folders_above(path, folders);
    // Each folder sorts before what it holds.
    for (const auto& path : folders) look_at(path, false);
    for (const auto& [path, member] : planned_) look_at(member->path, true);
    for (const auto& [path, record] : observed_.records) look_at(path, false);
    return std::move(observed_);
  }

 private:
  void look_at(const std::string& path, bool with_contents) {
    const auto parent = folder_of(path);
    if (!parent.empty() && !observed_.folders.contains(parent)) return;
    if (observed_.files.contains(path)) return;
    const auto found = os::info(root_ / path);
    if (!found) return;
    if (found->type != os::FileInfo::Type::folder) {
      observed_.files.emplace(path, describe(path, *found));
      return;
    }
    observed_.folders.insert(path);
    if (!with_contents) return;
    for (const auto& name : os::list_folder(root_ / path)) look_at(join({path, name}, "/"), true);
  }

  Member describe(const std::string& path, const os::FileInfo& found) const {
    if (found.type != os::FileInfo::Type::file) {
      // A pipe or a device becomes a link to nowhere, which equals nothing.
      const bool is_link = found.type == os::FileInfo::Type::link;
      return {.path = path,
              .type = Member::Type::link,
              .link_target = is_link ? os::read_symlink(root_ / path) : ""};
    }
    // Windows has no such mode, so there no file can have lost it.
    const bool is_program = found.executable || os::is_windows;
    return {.path = path,
            .type = is_program ? Member::Type::program : Member::Type::file,
            .size = found.size,
            .mtime = found.mtime,
            .hash = hash_of(path, found)};
  }

  std::uint64_t hash_of(const std::string& path, const os::FileInfo& found) const {
    const auto planned = planned_.find(path);
    bool may_be_known = planned != planned_.end() && planned->second->size == found.size;
    std::set<std::uint64_t> vouched;
    for (const auto& record : records_at(observed_, path)) {
      if (!record.is_file() || record.size != found.size) continue;
      may_be_known = true;
      if (record.mtime == found.mtime) vouched.insert(record.hash);
    }
    if (vouched.size() == 1) return *vouched.begin();
    // One that cannot be read equals nothing.
    return may_be_known && os::restore_mode(root_ / path, found, false)
               ? store::hash_of(os::File::open(root_ / path))
               : 0;
  }

  const Path& root_;
  std::unordered_map<std::string_view, const Member*> planned_;
  Observed observed_;
};

}  // namespace

Observed observe(const Path& root, const TreePlan& plan, const Members& records) {
  return Observer(root, plan, records).run(plan.folders);
}

}  // namespace minictk::toolkit
