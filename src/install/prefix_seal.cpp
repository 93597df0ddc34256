#include "minictk/install/prefix_seal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "minictk/base/parallel.hpp"
#include "minictk/install/assembly.hpp"
#include "minictk/install/prefix_history.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

std::string fingerprint_of(const Path& prefix) {
  const auto receipt = os::read_file(toolkit::receipt_path(prefix)).value_or("");
  const auto members = store::parse_receipt(receipt).value_or(Members());
  // Nearly all of a warm command's time would go into these calls, one after another.
  std::vector<std::array<std::uint64_t, 3>> facts(members.size());
  for_each_parallel(members.size(), std::min(os::usable_cores(), 4U), [&](std::size_t i) {
    const auto file = prefix / members[i].path;
    auto found = os::info(file).value_or(os::FileInfo());
    if (os::is_windows) found.inode = os::identity(file).value_or(os::FileIdentity()).index;
    facts[i] = {found.inode, found.size, static_cast<std::uint64_t>(found.mtime)};
  });
  Sha256Hasher hasher;
  hasher.update(os::read_file(toolkit::stamp_path(prefix)).value_or(""));
  hasher.update(receipt);
  for (const auto& [inode, size, mtime] : facts)
    hasher.update(fmt::format("{} {} {}\n", inode, size, mtime));
  return hasher.finish().hex();
}

bool has_bytes_of(const Path& file, const toolkit::Item& item) {
  if (!item.source) return os::read_file(file) == item.text;
  const auto original = os::File::open(*item.source);
  std::string expected;
  std::uint64_t offset = 0;
  bool is_same = true;
  os::for_each_chunk(os::File::open(file), [&](std::string_view bytes) {
    expected.resize(bytes.size());
    offset += original.read(offset, expected);
    is_same = is_same && bytes == expected;
  });
  return is_same;
}

bool is_as_planned(const Path& file, const toolkit::Item& item) {
  const auto found = os::info(file).value_or(os::FileInfo());
  if (!item.member.is_file())
    return found.type == os::FileInfo::Type::link &&
           os::read_symlink(file) == item.member.link_target;
  return found.type == os::FileInfo::Type::file && found.size == item.member.size &&
         has_bytes_of(file, item);
}

std::set<std::string> listed_paths(const Path& prefix) {
  std::set<std::string> listed;
  for (const auto& member : store::read_receipt(toolkit::receipt_path(prefix)).value_or(Members()))
    listed.insert(member.path);
  return listed;
}

}  // namespace

void seal(const Path& prefix, const store::Cache& cache) {
  cache.remember(prefix_memo(prefix, "seal"), fingerprint_of(prefix));
}

bool is_sealed(const Path& prefix, const store::Cache& cache) {
  const auto kept = cache.recall(prefix_memo(prefix, "seal"));
  return kept && *kept == fingerprint_of(prefix);
}

bool is_as_planned(const Path& prefix, const toolkit::TreePlan& plan) {
  const auto listed = listed_paths(prefix);
  return listed.size() == plan.items.size() &&
         std::ranges::all_of(plan.items, [&](const toolkit::Item& item) {
           return listed.contains(item.member.path) &&
                  is_as_planned(prefix / item.member.path, item);
         });
}

bool prove_by_store(const toolkit::Toolkit& toolkit, const store::Cache& cache) {
  const auto& root = toolkit.root;
  if (is_sealed(root, cache)) return true;
  if (!cache.is_ours()) return false;
  Progress silent;
  const auto whole = cache.lock_whole(os::Lock::Mode::shared, silent);
  store::Entries entries;
  for (std::size_t i = 0; i < toolkit.entries.size(); ++i) {
    const auto& artifact = toolkit.tree.artifacts[i];
    auto entry = store::find_entry(cache, artifact.sha256, toolkit.tree.least_subset_of(artifact),
                                   {toolkit.entries[i]});
    if (!entry) return false;
    entries.push_back(std::move(*entry));
  }
  if (!is_as_planned(root, toolkit::plan_tree(toolkit.tree, entries, read_whole))) return false;
  note_unlisted_files(root, cache);
  seal(root, cache);
  // A cache that keeps no seal has kept no such list either.
  return is_sealed(root, cache);
}

void note_unlisted_files(const Path& prefix, const store::Cache& cache) {
  const auto listed = listed_paths(prefix);
  Strings unlisted;
  for (const auto& name : os::list_folder(prefix)) {
    if (name == toolkit::records_folder || name == ".gitignore" || name == "lost+found") continue;
    os::walk(prefix / name, [&](const Path& file, const os::FileInfo&) {
      const auto path = file.text().substr((prefix / "").text().size());
      if (!listed.contains(path)) unlisted.push_back(path);
    });
  }
  std::ranges::sort(unlisted);
  cache.remember(prefix_memo(prefix, "unlisted"), join(unlisted, "\n"));
}

Strings recall_unlisted_files(const Path& prefix, const store::Cache& cache) {
  auto unlisted = split(cache.recall(prefix_memo(prefix, "unlisted")).value_or(""), "\n");
  std::erase_if(unlisted, [&](const std::string& path) { return !os::info(prefix / path); });
  return unlisted;
}

}  // namespace minictk::install
