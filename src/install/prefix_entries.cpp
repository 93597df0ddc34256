#include "minictk/install/prefix_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "minictk/toolkit/subsets.hpp"

namespace minictk::install {
namespace {

using toolkit::Toolkit;

Path listing_path(const Path& root) { return root / toolkit::records_folder / "entries"; }
Path originals_path(const Path& root) { return root / toolkit::records_folder / "originals"; }
std::string original_name(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

// Begins the path of each of its members in the listing. A listing that a killed change has left
// behind then says nothing of the artifacts that have changed.
std::string listed_folder(const Toolkit& toolkit, std::size_t index) {
  const auto& artifact = toolkit.tree.artifacts[index];
  return fmt::format(
      "{:x}/", content_hash(fmt::format("{} {} {}", artifact.label(), toolkit.entries[index].name(),
                                        row_of(toolkit.tree.subset_of(artifact)).name)));
}

}  // namespace

void PrefixEntries::load_records() {
  if (listed_) return;
  listed_ = store::read_receipt(listing_path(root_)).value_or(Members());
  for (const auto& member : store::read_receipt(toolkit::receipt_path(root_)).value_or(Members())) {
    if (member.is_file()) in_tree_.emplace(member.hash, member);
  }
}

std::optional<Path> PrefixEntries::find_intact(const Member& member) const {
  if (const auto found = in_tree_.find(member.hash); found != in_tree_.end()) {
    const auto& record = found->second;
    if (record.size == member.size &&
        store::check_and_restore_metadata(root_, record, store::Depth::quick))
      return root_ / record.path;
  }
  auto original = originals_path(root_) / original_name(member.hash);
  const auto text = os::read_file(original, member.size);
  if (text && content_hash(*text) == member.hash) return original;
  return std::nullopt;
}

std::optional<store::Entry> PrefixEntries::recover(const Toolkit& present, const cuda::Tree& next,
                                                   const cuda::Artifact& artifact) {
  const auto* same = present.tree.find(artifact.label());
  if (same == nullptr || same->sha256 != artifact.sha256 ||
      !present.tree.is_same_release_as(next) ||
      !includes(present.tree.subset_of(*same), next.subset_of(artifact)))
    return std::nullopt;

  load_records();
  const auto index = static_cast<std::size_t>(same - present.tree.artifacts.data());
  const auto folder = listed_folder(present, index);
  store::Entry entry{present.entries[index], listing_path(root_) / artifact.label(), {}};
  std::map<std::string, Path> real_files;
  for (const auto& listed : listed_.value_or(Members())) {
    if (!listed.path.starts_with(folder)) continue;
    auto& member = entry.members.emplace_back(listed);
    member.path.erase(0, folder.size());
    if (!member.is_file()) continue;
    const auto file = find_intact(member);
    if (!file) return std::nullopt;
    real_files.emplace((entry.files() / member.path).text(), *file);
  }
  if (real_files.empty()) return std::nullopt;
  real_files_.merge(real_files);
  return entry;
}

Path PrefixEntries::real_path_of(const Path& file) const {
  const auto found = real_files_.find(file.text());
  return found == real_files_.end() ? file : found->second;
}

std::string PrefixEntries::read_and_keep(const Path& file) {
  auto text = os::read_file(real_path_of(file)).value_or("");
  originals_.emplace(content_hash(text), text);
  return text;
}

void PrefixEntries::redirect(toolkit::TreePlan& plan) const {
  for (auto& item : plan.items) {
    if (item.source) item.source = real_path_of(*item.source);
  }
}

void PrefixEntries::record(const Toolkit& toolkit, const store::Entries& entries,
                           const toolkit::TreePlan& plan) const {
  // The plan has left out a file that another one may need, such as the loser of a conflict.
  if (!plan.warnings.empty()) {
    os::remove_file(listing_path(root_));
    return;
  }
  std::unordered_set<std::uint64_t> planned;
  for (const auto& item : plan.items) planned.insert(item.member.hash);

  Strings names;
  for (const auto& [hash, text] : originals_) {
    if (planned.contains(hash)) continue;
    names.push_back(original_name(hash));
    os::write_file(originals_path(root_) / names.back(), text);
  }
  for (const auto& name : os::list_folder(originals_path(root_))) {
    if (!contains(names, name)) os::remove_tree(originals_path(root_) / name);
  }

  Members listed;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto folder = listed_folder(toolkit, i);
    const auto subset = toolkit.tree.subset_of(toolkit.tree.artifacts[i]);
    for (auto& member : toolkit::members_within(subset, entries[i].members)) {
      // No plan has a place for the rest, such as the programs of a --target.
      if (member.is_file() && !planned.contains(member.hash) && !originals_.contains(member.hash))
        continue;
      member.path.insert(0, folder);
      listed.push_back(std::move(member));
    }
  }
  os::write_file(listing_path(root_), store::receipt_text(listed));
}

}  // namespace minictk::install
