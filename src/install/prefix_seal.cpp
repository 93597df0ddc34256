#include "minictk/install/prefix_seal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/install/prefix_history.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

std::string fingerprint_of(const Path& prefix) {
  const auto receipt = os::read_file(toolkit::receipt_path(prefix)).value_or("");
  Sha256Hasher hasher;
  hasher.update(os::read_file(toolkit::stamp_path(prefix)).value_or(""));
  hasher.update(receipt);
  for (const auto& member : store::parse_receipt(receipt).value_or(Members())) {
    const auto file = prefix / member.path;
    const auto found = os::info(file).value_or(os::FileInfo());
    const auto inode = os::identity(file).value_or(os::FileIdentity()).index;
    hasher.update(fmt::format("{} {} {}\n", inode, found.size, found.mtime));
  }
  return hasher.finish().hex();
}

}  // namespace

void seal(const Path& prefix, const store::Cache& cache) {
  cache.remember(prefix_memo(prefix, "seal"), fingerprint_of(prefix));
}

bool is_sealed(const Path& prefix, const store::Cache& cache) {
  const auto kept = cache.recall(prefix_memo(prefix, "seal"));
  return kept && *kept == fingerprint_of(prefix);
}

Strings find_unlisted_files(const Path& prefix) {
  std::set<std::string> listed;
  for (const auto& member : store::read_receipt(toolkit::receipt_path(prefix)).value_or(Members()))
    listed.insert(member.path);

  Strings unlisted;
  for (const auto& name : os::list_folder(prefix)) {
    if (name == toolkit::records_folder || name == ".gitignore" || name == "lost+found") continue;
    os::walk(prefix / name, [&](const Path& file, const os::FileInfo&) {
      const auto path = file.text().substr((prefix / "").text().size());
      if (!listed.contains(path)) unlisted.push_back(path);
    });
  }
  std::ranges::sort(unlisted);
  return unlisted;
}

}  // namespace minictk::install
