#include "minictk/install/traces.hpp"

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
    return !is_cut_short &&
           !store::check_and_restore_metadata(root, record->second, store::Depth::quick);
  };

  Strings paths;
  os::walk(root, [&](const Path& file, const os::FileInfo& found) {
    if (file == root) return;
    auto path = file.text().substr((root / "").text().size());
    if (is_users(path, found)) paths.push_back(std::move(path));
  });
  return paths;
}

}  // namespace minictk::install
