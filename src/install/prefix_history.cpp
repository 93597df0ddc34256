#include "minictk/install/prefix_history.hpp"

#include <fmt/format.h>

#include <map>

#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

using ByPath = std::map<std::string, Member>;

Path departed_path(const Path& root) { return root / toolkit::records_folder / "departed"; }

Members members_listed_in(const Path& file) {
  return store::read_receipt(file).value_or(Members());
}

ByPath by_path(const Members& members) {
  ByPath found;
  for (const auto& member : members) found[member.path] = member;
  return found;
}

Members copies_in_place_of_links(const Path& root, const Members& receipt) {
  const auto links = links_among(receipt);
  const auto recorded = by_path(receipt);
  Members copies;
  for (const auto& [link, target] : links) {
    os::walk(root / link, [&](const Path& file, const os::FileInfo& found) {
      if (found.type != os::FileInfo::Type::file) return;
      const auto path = file.text().substr((root / "").text().size());
      const auto original = recorded.find(follow_links(path, links).value_or(""));
      if (original != recorded.end()) copies.emplace_back(original->second).path = path;
    });
  }
  return copies;
}

// What the cache knows of a project's prefix that has lost its records, or is gone.
Members recalled_from_cache(const Place& place, const ByPath& planned, const store::Cache& cache) {
  if (place.kind != Place::Kind::project_prefix) return {};
  auto records = store::parse_receipt(cache.recall(prefix_memo(place.prefix, "files")).value_or(""))
                     .value_or(Members());
  // The same file gets its usual date again, so ccache still hits in a fresh checkout.
  std::erase_if(records, [&](const Member& record) {
    const auto next = planned.find(record.path);
    const bool is_replaced = next != planned.end() && !has_same_contents(next->second, record);
    return !is_replaced && !os::info(place.prefix / record.path);
  });
  return records;
}

}  // namespace

void recall_history(const Place& place, const toolkit::TreePlan& plan, const store::Cache& cache) {
  const auto& root = place.prefix;
  const auto receipt = members_listed_in(toolkit::receipt_path(root));
  if (receipt.empty() && place.kind != Place::Kind::project_prefix) return;
  ByPath planned;
  for (const auto& item : plan.items) planned[item.member.path] = item.member;

  auto recalled = receipt.empty() ? recalled_from_cache(place, planned, cache)
                                  : copies_in_place_of_links(root, receipt);
  const auto earlier_departed =
      receipt.empty() ? Members() : members_listed_in(departed_path(root));
  auto departed = by_path(earlier_departed);
  for (const auto& record : earlier_departed) {
    if (planned.contains(record.path) && !os::info(root / record.path)) recalled.push_back(record);
  }
  if (!recalled.empty()) {
    const auto unfinished = members_listed_in(toolkit::journal_path(root));
    recalled.insert(recalled.end(), unfinished.begin(), unfinished.end());
    os::write_file(toolkit::journal_path(root), store::receipt_text(recalled), os::Sync::yes);
  }

  for (const auto& record : receipt) departed[record.path] = record;
  Members still_departed;
  for (const auto& [path, record] : departed) {
    if (!planned.contains(path)) still_departed.push_back(record);
  }
  if (still_departed != earlier_departed)
    os::write_file(departed_path(root), store::receipt_text(still_departed));
}

void extend_history(const Place& place, const store::Cache& cache) {
  if (place.kind != Place::Kind::project_prefix) return;
  auto records = members_listed_in(toolkit::receipt_path(place.prefix));
  const auto departed = members_listed_in(departed_path(place.prefix));
  records.insert(records.end(), departed.begin(), departed.end());
  cache.remember(prefix_memo(place.prefix, "files"), store::receipt_text(records));
}

std::string prefix_memo(const Path& prefix, std::string_view subject) {
  return fmt::format("prefixes/{}-{}", Sha256::of(prefix.text()).hex().substr(0, 32), subject);
}

}  // namespace minictk::install
