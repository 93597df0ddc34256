#include <fmt/format.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "minictk/os/lock.hpp"

namespace minictk::os {
namespace {

// Empty for a process that has just ended, or that this one may not see.
std::string read_proc(const std::string& name) {
  try {
    return read_file(Path("/proc") / name).value_or("");
  } catch (const Error&) {
    return "";
  }
}

std::set<std::uint64_t> ancestors() {
  std::set<std::uint64_t> found;
  auto parent = static_cast<unsigned>(::getppid());
  while (parent != 0 && found.insert(parent).second) {
    const auto status = replace_all(read_proc(fmt::format("{}/status", parent)), "\t", " ");
    parent = number_after(status, "\nPPid:").value_or(0);
  }
  return found;
}

}  // namespace

std::vector<LockHolder> find_lock_holders(const Path& path) {
  const auto file = identity(real_path(path).value_or(path));
  if (!file) return {};
  // The device is left out: on btrfs and overlayfs it is not the one that stat gives.
  const auto inode = fmt::format(":{}", file->index);
  const auto above = ancestors();
  std::vector<LockHolder> holders;
  // "1: POSIX ADVISORY READ 4711 fe:00:1234 0 EOF".
  for (const auto& line : split(read_proc("locks"), "\n")) {
    const auto words = split(line, " ");
    if (words.size() < 6 || !words[5].ends_with(inode)) continue;
    const auto process = parse_number(words[4]).value_or(0);
    if (process == 0 || std::cmp_equal(process, ::getpid())) continue;
    holders.push_back(
        {process, std::string(trim(read_proc(words[4] + "/comm"))), above.contains(process)});
  }
  return holders;
}

}  // namespace minictk::os
