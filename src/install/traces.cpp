#include "minictk/install/traces.hpp"

#include <algorithm>

#include "minictk/os/machine.hpp"
#include "minictk/toolkit/diff.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {

Strings find_users_files(const Path& root) {
  std::map<std::string, Member> records;
  for (const auto& file : {toolkit::receipt_path(root), toolkit::journal_path(root)}) {
    for (const auto& member : store::read_receipt(file).value_or(Members()))
      records.emplace(member.path, member);
  }
  // A removal that was stopped has rescued them already, and leaves no stamp.
  const bool is_half_removed = records.empty() && !os::exists(toolkit::stamp_path(root));
  const auto is_users = [&](const std::string& path, const os::FileInfo& found) {
    if ((root / path).text().starts_with(toolkit::shelf_path(root).text())) return true;
    if (is_half_removed || path.starts_with(std::string(toolkit::records_folder) + "/"))
      return false;
    const auto record = records.find(path);
    if (record == records.end()) return true;
    const bool is_cut_short =
        found.type == os::FileInfo::Type::file &&
        toolkit::is_cut_short({.path = {}, .size = found.size, .mtime = found.mtime},
                              record->second);
    return !is_cut_short && !check_without_trace(root, record->second, store::Depth::quick);
  };

  Strings paths;
  os::walk(root, [&](const Path& file, const os::FileInfo& found) {
    if (file == root) return;
    auto path = file.text().substr((root / "").text().size());
    if (is_users(path, found)) paths.push_back(std::move(path));
  });
  return paths;
}

Reads find_reads(const Path& root, const Members& members, std::int64_t last_known_use) {
  Reads reads{last_known_use};
  const auto tomorrow = os::seconds_now() + os::seconds_a_day;
  for (const auto& member : members) {
    const auto found = os::info(root / member.path);
    // A date far ahead comes from a clock that was wrong.
    if (!found || found->access_time <= found->mtime || found->access_time > tomorrow) continue;
    if (found->is_hard_linked)
      reads.shared[found->inode] = found->access_time;
    else
      reads.own = std::max(reads.own, found->access_time);
  }
  return reads;
}

std::vector<std::int64_t> last_uses(const std::vector<Reads>& toolkits) {
  std::map<std::uint64_t, std::int64_t> known_uses;
  for (const auto& reads : toolkits) {
    for (const auto& [inode, time] : reads.shared)
      known_uses[inode] = std::max(known_uses[inode], reads.own);
  }
  std::vector<std::int64_t> uses;
  for (const auto& reads : toolkits) {
    auto& last = uses.emplace_back(reads.own);
    for (const auto& [inode, time] : reads.shared) {
      if (time > known_uses[inode] + os::seconds_a_day) last = std::max(last, time);
    }
  }
  return uses;
}

bool check_without_trace(const Path& root, const Member& member, store::Depth depth) {
  const auto path = root / member.path;
  const auto before = os::info(path);
  const bool is_intact = store::check_and_restore_metadata(root, member, depth);
  if (before && os::info(path).value_or(*before).access_time != before->access_time)
    os::set_access_time(path, before->access_time);
  return is_intact;
}

}  // namespace minictk::install
