#include "minictk/toolkit/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace minictk::toolkit {
namespace {

using Folders = std::set<std::string, std::less<>>;

void add_folders_above(std::string_view path, Folders& folders) {
  for (auto folder = folder_of(path); !folder.empty() && !folders.contains(folder);
       folder = folder_of(folder))
    folders.emplace(folder);
}

// By reflink, else hard link, else copy. Never by a symlink into the store: nvcc, CuPy and others
// take a file's real path for the toolkit's root.
class Placer {
 public:
  explicit Placer(bool must_copy) : may_link_(!must_copy) {}

  void place(const Item& item, const Path& path) {
    const auto& member = item.member;
    if (!member.is_file()) {
      os::make_symlink(member.link_target, path);
      return;
    }
    if (item.source && !may_reflink_ && may_link_ && os::try_hard_link(*item.source, path)) return;
    auto file = os::File::create(path, {.executable = member.type == Member::Type::program});
    if (!item.source) {
      file.write(0, item.text);
    } else if (const auto source = os::File::open(*item.source);
               !may_reflink_ || !file.reflink_from(source)) {
      if (std::exchange(may_reflink_, false)) {
        file.close();
        os::remove_file(path);
        place(item, path);
        return;
      }
      os::copy_contents(source, file);
    }
    file.set_mtime(member.mtime);
    file.close();
  }

 private:
  bool may_link_;
  bool may_reflink_ = true;
};

class Assembler {
 public:
  Assembler(const Toolkit& toolkit, const TreePlan& plan, Assembly options)
      : toolkit_(toolkit), root_(toolkit.root), plan_(plan), options_(options) {
    for (const auto& file : {receipt_path(root_), journal_path()}) {
      for (auto& member : store::read_receipt(file).value_or(Members()))
        owned_.emplace(member.path, member);
    }
    has_lost_records_ = owned_.empty();
    // The stamp of this very toolkit vouches for its paths as well as a receipt would.
    const auto earlier = Toolkit::open(root_);
    is_repair_ = earlier && earlier->selection.key() == toolkit.selection.key();
    for (std::size_t i = 0; has_lost_records_ && is_repair_ && i < plan.items.size(); ++i)
      owned_.emplace(plan.items[i].member.path, plan.items[i].member);
    folders_.insert(plan.folders.begin(), plan.folders.end());
    for (const auto& item : plan.items) add_folders_above(item.member.path, folders_);
    is_fresh_ = std::ranges::all_of(os::list_folder(root_),
                                    [](const std::string& name) { return name == records_folder; });
  }

  void run(const os::Cancellation& cancellation) {
    Members journal;
    for (const auto& [path, member] : owned_) journal.push_back(member);
    decide();
    journal.insert(journal.end(), receipt_.begin(), receipt_.end());
    os::write_file(journal_path(), store::receipt_text(journal));
    // A repair leaves the stamp, so that builds that use the tree meanwhile carry on.
    if (!is_repair_) os::remove_file(stamp_path(root_));
    try {
      if (!is_fresh_) remove_stale();
      place_missing(cancellation);
      if (owned_.empty())
        os::rename(journal_path(), receipt_path(root_));
      else
        os::write_file(receipt_path(root_), store::receipt_text(receipt_));
      toolkit_.write_stamp();
    } catch (const os::DiskFull&) {
      if (is_fresh_) roll_back();
      throw too_small();
    } catch (const Error&) {
      if (is_fresh_) roll_back();
      throw;
    }
    os::remove_file(journal_path());
  }

 private:
  Path journal_path() const { return root_ / records_folder / "journal"; }

  [[noreturn]] void refuse(std::string_view path) const {
    throw Error(
        ErrorKind::request,
        fmt::format("{} is in the way, and minictk did not put it there", os::native(root_ / path)),
        "move it away, or name another --prefix");
  }

  Error too_small() const {
    std::uint64_t size = 0;
    for (const auto& member : receipt_) size += member.size;
    return {
        ErrorKind::machine,
        fmt::format("not enough disk space at {}: {} are free, and a copy of the toolkit needs {}",
                    os::native(root_), human_size(os::free_space(root_)), human_size(size)),
        "free some space, use --slim, or keep the prefix on the cache's disk, where files are "
        "linked"};
  }

  bool is_ours(const std::string& path) const {
    return options_.owns_everything || owned_.contains(path);
  }

  bool is_under_a_link(std::string_view path) const {
    for (auto folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) {
      if (const auto found = os::info(root_ / folder);
          found && found->type == os::FileInfo::Type::link)
        return true;
    }
    return false;
  }

  // Changes nothing, so that a refusal leaves the prefix as it was.
  void decide() {
    for (const auto& folder : is_fresh_ ? Folders() : folders_) {
      const auto found = os::info(root_ / folder);
      if (!found || found->type == os::FileInfo::Type::folder) continue;
      if (!is_ours(folder)) refuse(folder);
      owned_.emplace(folder, Member{folder});
    }
    for (const auto& item : plan_.items) {
      auto member = item.member;
      if (is_fresh_ || !keep(member)) missing_.push_back(&item);
      receipt_.push_back(std::move(member));
    }
  }

  bool keep(Member& member) const {
    const auto path = root_ / member.path;
    const auto found = os::info(path);
    if (!found || is_under_a_link(member.path)) return false;
    const auto earlier = owned_.find(member.path);
    auto expected = member;
    // Size and mtime vouch only for the file that the receipt lists.
    const bool is_listed = earlier != owned_.end() && earlier->second.hash == member.hash;
    if (is_listed) expected.mtime = earlier->second.mtime;
    if ((is_ours(member.path) || has_lost_records_) &&
        store::is_intact(root_, expected,
                         is_listed ? store::Scrutiny::quick : store::Scrutiny::every_byte)) {
      if (!options_.replace_all) member = expected;
      return !options_.replace_all;
    }
    os::walk(path, [&](const Path& file, const os::FileInfo&) {
      const auto inner = member.path + file.text().substr(path.text().size());
      if (!is_ours(inner)) refuse(inner);
    });
    return false;
  }

  void remove_if_empty(const Folders& folders) const {
    for (const auto& folder : std::views::reverse(folders))
      os::remove_folder_if_empty(root_ / folder);
  }

  void remove_stale() {
    auto stale = owned_;
    for (const auto& member : receipt_) stale.erase(member.path);
    Folders emptied{"include", "lib"};
    for (const auto& [path, member] : stale) {
      const auto found = is_under_a_link(path) ? std::nullopt : os::info(root_ / path);
      if (found && found->type != os::FileInfo::Type::folder) os::remove_file(root_ / path);
      add_folders_above(path, emptied);
    }
    remove_if_empty(emptied);
  }

  void place_missing(const os::Cancellation& cancellation) const {
    for (const auto& folder : folders_) os::make_folder(root_ / folder);
    Placer placer(toolkit_.is_copied);
    for (const auto* item : missing_) {
      cancellation.check();
      const auto path = root_ / item->member.path;
      if (!is_fresh_) os::remove_tree(path);
      placer.place(*item, path);
    }
  }

  void roll_back() const {
    for (const auto* item : missing_) os::remove_file(root_ / item->member.path);
    remove_if_empty(folders_);
    os::remove_tree(root_ / records_folder);
  }

  const Toolkit& toolkit_;
  const Path& root_;
  const TreePlan& plan_;
  Assembly options_;
  bool is_fresh_ = false;
  bool is_repair_ = false;
  bool has_lost_records_ = false;
  std::unordered_map<std::string, Member> owned_;
  Folders folders_;
  Members receipt_;
  std::vector<const Item*> missing_;
};

}  // namespace

void assemble(const Toolkit& toolkit, const TreePlan& plan, Assembly options,
              const os::Cancellation& cancellation) {
  Assembler(toolkit, plan, options).run(cancellation);
}

void refuse_foreign_prefix(const Path& prefix) {
  const std::string hint = "--prefix takes a folder that is absent, empty or made by minictk";
  if (os::info(prefix) && !os::is_folder(prefix))
    throw Error(ErrorKind::request, os::native(prefix) + " is not a folder", hint);
  const auto names = os::list_folder(prefix);
  if (contains(names, records_folder) && os::is_folder(prefix / records_folder)) return;
  // A volume of its own is empty but for this.
  if (names.empty() || names == Strings{"lost+found"}) return;
  throw Error(ErrorKind::request, os::native(prefix) + " is not empty, and minictk did not make it",
              hint);
}

}  // namespace minictk::toolkit
