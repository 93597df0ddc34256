#include "minictk/toolkit/apply.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/parallel.hpp"
#include "minictk/os/cancellation.hpp"

namespace minictk::toolkit {
namespace {

bool can_reflink_into(const Path& folder, const Changes& changes) {
  for (const auto& placement : changes.place) {
    const auto& source = placement.item->source;
    if (!source) continue;
    // Beside the staged files, so that it never arrives with them.
    const os::Scratch trial(folder);
    return os::File::create(trial.path()).reflink_from(os::File::open(*source));
  }
  return false;
}

// By reflink, else hard link, else copy. Never by a symlink into the store: nvcc, CuPy and others
// take a file's real path for the toolkit's root.
class Placer {
 public:
  Placer(const Path& folder, bool must_copy, std::int64_t links_mtime, bool can_reflink)
      : folder_(folder),
        may_link_(!must_copy),
        links_mtime_(links_mtime),
        can_reflink_(can_reflink) {}

  // Returns its record.
  Member place(const Placement& placement) const {
    auto member = placement.item->member;
    const auto& source = placement.item->source;
    const auto path = folder_ / member.path;
    if (!member.is_file()) {
      os::make_symlink(member.link_target, path);
      os::set_mtime(path, links_mtime_);
      return member;
    }
    // A hard link would share its new date with every other toolkit.
    const bool may_link = source && may_link_ && !placement.is_dated_now;
    const bool is_program = member.type == Member::Type::program;
    if (may_link && may_be_shared(member) && !can_reflink_ &&
        os::is_as_i_would_make_it(*source, is_program) && os::try_hard_link(*source, path))
      return member;
    auto file = os::File::create(path, {.executable = is_program, .read_only = may_link});
    if (!source)
      file.write(0, placement.item->text);
    else if (const auto original = os::File::open(*source);
             !can_reflink_ || !file.reflink_from(original))
      os::copy_contents(original, file);
    if (!placement.is_dated_now) file.set_mtime(member.mtime);
    file.close();
    if (placement.is_dated_now) member.mtime = os::info(path).value_or(os::FileInfo()).mtime;
    return member;
  }

 private:
  const Path& folder_;
  bool may_link_;
  std::int64_t links_mtime_;
  bool can_reflink_;
};

// Returns the receipt that the tree will have.
Members stage(const TreePlan& plan, const Changes& changes, const Path& staging, bool must_copy,
              unsigned threads) {
  Folders folders(plan.folders.begin(), plan.folders.end());
  for (const auto& placement : changes.place)
    add_folders_above(placement.item->member.path, folders);
  os::make_folders(staging);
  for (const auto& folder : folders) os::make_folder(staging / folder);
  const Placer placer(staging, must_copy, plan.mtime, can_reflink_into(staging, changes));
  auto receipt = changes.keep;
  receipt.resize(changes.keep.size() + changes.place.size());
  for_each_parallel(changes.place.size(), threads, [&](std::size_t i) {
    os::Cancellation().check();
    receipt[changes.keep.size() + i] = placer.place(changes.place[i]);
  });
  for (const auto& folder : folders) os::set_mtime(staging / folder, plan.mtime);
  return receipt;
}

// A folder that the tree lacks arrives whole. Lists the folders that it has merged.
void move_into(const Path& staged, const Path& folder, std::vector<Path>& merged) {
  merged.push_back(folder);
  for (const auto& name : os::list_folder(staged)) {
    if (os::info(folder / name).value_or(os::FileInfo()).type == os::FileInfo::Type::folder &&
        os::info(staged / name).value_or(os::FileInfo()).type == os::FileInfo::Type::folder)
      move_into(staged / name, folder / name, merged);
    else
      os::move(staged / name, folder / name);
  }
}

void clear_the_way(const Path& root, const Changes& changes, Progress& progress) {
  if (!changes.set_aside.empty()) {
    const auto shelf = os::random_name(shelf_path(root));
    for (const auto& path : changes.set_aside) {
      os::make_folders((shelf / path).parent());
      os::move(root / path, shelf / path);
      progress.warn(fmt::format("{} had been changed; that version is kept as {}",
                                os::native(root / path), os::native(shelf / path)));
    }
  }
  for (const auto& path : changes.leave)
    progress.warn(os::native(root / path) + " is no longer needed, but stays since it was changed");
  for (const auto& path : changes.remove) os::remove_file(root / path);
  for (const auto& path : changes.remove_folders) os::remove_folder_if_empty(root / path);
}

// Those of the receipt, and of the journal of a change that was not finished.
Members read_records(const Toolkit& toolkit, const TreePlan& plan) {
  Members records;
  for (const auto& file : {receipt_path(toolkit.root), journal_path(toolkit.root)}) {
    const auto members = store::read_receipt(file).value_or(Members());
    records.insert(records.end(), members.begin(), members.end());
  }
  // The stamp of this very toolkit vouches for its paths as well as a receipt would.
  const auto earlier = records.empty() ? Toolkit::open(toolkit.root) : std::nullopt;
  if (earlier && earlier->tree.key() == toolkit.tree.key()) {
    for (const auto& item : plan.items) records.push_back(item.member);
  }
  return records;
}

void transact(const Toolkit& toolkit, const TreePlan& plan, Policy policy, unsigned threads,
              Progress& progress) {
  const auto& root = toolkit.root;
  const auto records = read_records(toolkit, plan);
  const auto changes = diff(plan, observe(root, plan, records), policy);
  if (!changes.obstacles.empty()) {
    throw Error(ErrorKind::request,
                os::native(root / changes.obstacles.front()) +
                    " is in the way, and minictk did not put it there",
                "move it away, or name another --prefix");
  }
  const os::Scratch staging(root / records_folder / "staging");
  const auto receipt = stage(plan, changes, staging.path(), policy.copy, threads);

  // Without its records, a tree in the cache is still repaired.
  const auto sync = policy.is_in_cache ? os::Sync::no : os::Sync::yes;
  os::write_file(next_stamp_path(root), toolkit.stamp_text(), sync);
  os::remove_file(stamp_path(root));
  if (!records.empty() && store::read_receipt(receipt_path(root)) != records)
    os::write_file(receipt_path(root), store::receipt_text(records), sync);
  os::write_file(journal_path(root), store::receipt_text(receipt), sync);
  if (sync == os::Sync::yes) os::sync_folder(root / records_folder);

  clear_the_way(root, changes, progress);
  std::vector<Path> merged;
  move_into(staging.path(), root, merged);
  for (const auto& folder : merged) {
    if (sync == os::Sync::yes) os::sync_folder(folder);
  }

  Members shared;
  if (!policy.copy) std::ranges::copy_if(receipt, std::back_inserter(shared), may_be_shared);
  os::write_file(shared_files_path(root), store::receipt_text(shared));
  os::move(journal_path(root), receipt_path(root));
  os::move(next_stamp_path(root), stamp_path(root));
  toolkit.note_use();
}

}  // namespace

void apply(const Toolkit& toolkit, const TreePlan& plan, Policy policy, unsigned threads,
           Progress& progress) {
  try {
    transact(toolkit, plan, policy, threads, progress);
  } catch (const os::DiskFull& full) {
    std::uint64_t size = 0;
    for (const auto& item : plan.items) size += item.member.size;
    throw Error(
        ErrorKind::machine,
        fmt::format(
            "not enough disk space at {}: {} are free, and a copy of the toolkit needs {} ({})",
            os::native(toolkit.root), human_size(os::free_space(toolkit.root)), human_size(size),
            full.what()),
        policy.is_in_cache
            ? "free some space (`minictk cache prune`), or name another disk with --cache-dir"
            : "free some space, use --slim, or keep the prefix on the cache's disk, to link files");
  }
}

void sweep_staging(const Path& root) {
  for (const auto& name : os::list_folder(root / records_folder)) {
    if (name.ends_with(".tmp")) os::remove_tree(root / records_folder / name);
  }
}

}  // namespace minictk::toolkit
