#include "minictk/install/unpacker.hpp"

#include <fmt/format.h>

#include <set>

#include "minictk/archive/tar.hpp"
#include "minictk/archive/xz_index.hpp"
#include "minictk/archive/xz_reader.hpp"
#include "minictk/archive/zip.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/source/partial.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

std::set<std::string> files_within(Subset subset, const Members& members) {
  std::set<std::string> paths;
  for (const auto& member : toolkit::members_within(subset, members)) {
    if (member.type != Member::Type::link) paths.insert(member.path);
  }
  return paths;
}

// Removes what a guess kept in vain.
Members trimmed(Subset subset, Members members, const Path& folder) {
  const auto kept = files_within(subset, members);
  for (auto& member : members) {
    if (!member.is_file() || kept.contains(member.path)) continue;
    os::remove_file(folder / member.path);
    member.type = Member::Type::left_out;
  }
  return members;
}

}  // namespace

bool Unpacker::is_zip() const { return lower_case(artifact_.archive().path).ends_with(".zip"); }

Unpacker::LeaveOut Unpacker::guess(bool expects_stubs) const {
  return [=, this](const Member& member) {
    return toolkit::is_probably_outside(subset_, member, expects_stubs);
  };
}

Members Unpacker::read(archive::Input& input, const archive::XzIndex* index, const Path& folder,
                       const LeaveOut& leave_out, const os::Cancellation& cancellation) const {
  auto rules = archive::Rules::for_archive(artifact_.sha256, artifact_.size, for_windows_);
  rules.leave_out = leave_out;
  os::remove_tree(folder);
  archive::Writer writer(folder, rules);
  try {
    if (is_zip()) {
      archive::read_zip(input, writer, scheduler_, cancellation);
    } else {
      archive::XzReader reader(input, scheduler_, cancellation, subset_ != Subset::all, index);
      archive::read_tar(reader, writer);
    }
    return writer.finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::untrusted) throw;
    throw source::UnsafeArchive(fmt::format("the archive {} is refused: {}",
                                            name_of(artifact_.archive().path), error.what()));
  }
}

Members Unpacker::read_whole(archive::Input& input, const Path& folder,
                             const os::Cancellation& cancellation) const {
  auto members =
      read(input, nullptr, folder,
           guess(cuda::is_known_to_have_stub(cuda::stem_of(artifact_.name))), cancellation);
  if (!toolkit::has_all_of(subset_, members))
    members = read(input, nullptr, folder, {}, cancellation);
  return row_of(subset_).has_stubs ? trimmed(subset_, std::move(members), folder) : members;
}

std::optional<Members> Unpacker::read_parts(archive::Input& input, const Path& folder,
                                            Progress& progress,
                                            const os::Cancellation& cancellation) const {
  const auto found = is_zip() ? std::nullopt : archive::XzIndex::read(input, cancellation);
  if (found)
    progress.detail(fmt::format("{} has {} xz block(s)", artifact_.label(), found->blocks.size()));
  if (!is_zip() && (!found || found->blocks.size() < 2)) return std::nullopt;
  const auto* index = found ? &*found : nullptr;

  // Leaving out too much costs only a second decoding, since no range is downloaded twice.
  auto members = read(input, index, folder, guess(true), cancellation);
  if (!toolkit::has_all_of(subset_, members)) {
    const auto kept = files_within(subset_, members);
    members = read(
        input, index, folder, [&](const Member& member) { return !kept.contains(member.path); },
        cancellation);
  }
  // A hard link's bytes may belong to a member that was left out.
  if (!toolkit::has_all_of(subset_, members)) return std::nullopt;
  return trimmed(subset_, std::move(members), folder);
}

}  // namespace minictk::install
