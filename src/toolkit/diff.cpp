#include "minictk/toolkit/diff.hpp"

#include <algorithm>
#include <unordered_set>

namespace minictk::toolkit {
namespace {

// The files that a link of the tree will lead to, and did not before. Their own names may be new.
std::set<std::string> new_link_targets(const TreePlan& plan, const Observed& observed) {
  Links before;
  Links after;
  for (const auto& [path, record] : observed.records) {
    if (!record.is_file()) before.emplace(path, record.link_target);
  }
  for (const auto& item : plan.items) {
    if (!item.member.is_file()) after.emplace(item.member.path, item.member.link_target);
  }
  std::set<std::string> targets;
  for (const auto& [path, text] : after) {
    const auto target = follow_links(path, after);
    if (target && observed.records.contains(path) && target != follow_links(path, before))
      targets.insert(*target);
  }
  return targets;
}

class Differ {
 public:
  Differ(const TreePlan& plan, const Observed& observed, Policy policy)
      : plan_(plan),
        observed_(observed),
        policy_(policy),
        retargeted_(new_link_targets(plan, observed)) {}

  Changes run() {
    Folders needed(plan_.folders.begin(), plan_.folders.end());
    for (const auto& item : plan_.items) {
      compare(item);
      planned_.insert(item.member.path);
      add_folders_above(item.member.path, needed);
    }
    for (const auto& [path, found] : observed_.files) {
      if (planned_.contains(path)) continue;
      if (is_ours(found))
        changes_.remove.push_back(path);
      else if (needed.contains(path) || is_beneath_a_planned_file(path))
        make_way(path);
      else if (observed_.records.contains(path))
        changes_.leave.push_back(path);
    }
    std::ranges::set_difference(observed_.folders, needed,
                                std::back_inserter(changes_.remove_folders));
    std::ranges::reverse(changes_.remove_folders);
    return std::move(changes_);
  }

 private:
  void compare(const Item& item) {
    const auto& planned = item.member;
    const auto there = observed_.files.find(planned.path);
    if (there == observed_.files.end()) {
      place(item, is_replacement(planned));
      return;
    }
    const auto& found = there->second;
    const bool is_same = has_same_contents(found, planned);
    // Where the records are lost, a file with the planned contents costs its owner nothing.
    const bool may_adopt = observed_.records.empty() || observed_.records.contains(planned.path);
    const bool is_replaceable = is_ours(found) || (may_adopt && (is_same || is_empty_file(found)));
    const bool lost_its_mode = planned.type == Member::Type::program && found.type != planned.type;
    const bool needs_new_date = retargeted_.contains(planned.path) && !policy_.is_in_cache;
    if (is_replaceable && is_same && !lost_its_mode && !needs_new_date && !policy_.replace_all) {
      changes_.keep.emplace_back(planned).mtime = found.mtime;
      return;
    }
    if (!is_replaceable) make_way(planned.path);
    const bool replaces_other_contents = !is_same && !is_empty_file(found);
    place(item, policy_.is_in_cache ? replaces_other_contents && !is_replaceable
                                    : replaces_other_contents || is_replacement(planned));
  }

  bool is_replacement(const Member& planned) const {
    if (policy_.is_in_cache) return false;
    // Another date may be that of an earlier replacement, which must not be undone.
    const auto differs = [&](const Member& record) {
      return !has_same_contents(record, planned) || record.mtime != planned.mtime;
    };
    return retargeted_.contains(planned.path) ||
           std::ranges::any_of(records_at(observed_, planned.path), differs);
  }

  void place(const Item& item, bool is_dated_now) {
    changes_.place.push_back({&item, is_dated_now && item.member.is_file()});
  }

  void make_way(const std::string& path) {
    const bool may_move = policy_.is_in_cache || observed_.records.contains(path);
    (may_move ? changes_.set_aside : changes_.obstacles).push_back(path);
  }

  bool is_ours(const Member& found) const {
    return std::ranges::any_of(records_at(observed_, found.path), [&](const Member& record) {
      return has_same_contents(found, record) || is_cut_short(found, record);
    });
  }

  static bool is_empty_file(const Member& found) { return found.is_file() && found.size == 0; }

  bool is_beneath_a_planned_file(std::string_view path) const {
    while (!path.empty() && !planned_.contains(path)) path = folder_of(path);
    return !path.empty();
  }

  const TreePlan& plan_;
  const Observed& observed_;
  Policy policy_;
  std::set<std::string> retargeted_;
  std::unordered_set<std::string_view> planned_;
  Changes changes_;
};

}  // namespace

void add_folders_above(std::string_view path, Folders& folders) {
  for (auto folder = folder_of(path); !folder.empty() && !folders.contains(folder);
       folder = folder_of(folder))
    folders.emplace(folder);
}

Members records_at(const Observed& observed, const std::string& path) {
  Members records;
  for (auto [record, end] = observed.records.equal_range(path); record != end; ++record)
    records.push_back(record->second);
  return records;
}

bool is_cut_short(const Member& found, const Member& record) {
  return found.is_file() && found.size < record.size &&
         (found.size == 0 || found.mtime == record.mtime);
}

Changes diff(const TreePlan& plan, const Observed& observed, Policy policy) {
  return Differ(plan, observed, policy).run();
}

}  // namespace minictk::toolkit
