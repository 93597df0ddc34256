#include "minictk/base/subset.hpp"

#include <fmt/format.h>

#include "minictk/base/text.hpp"

namespace minictk {

std::string SubsetRow::json_key() const { return replace_all(name, "-", "_"); }

const SubsetRow& row_of(Subset subset) {
  static constexpr SubsetRow whole{.subset = Subset::all, .name = "all"};
  for (const auto& row : subset_rows) {
    if (row.subset == subset) return row;
  }
  return whole;
}

const SubsetRow* find_subset(std::string_view name) {
  for (const auto& row : subset_rows) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

bool includes(Subset larger, Subset smaller) {
  if (larger == smaller) return true;
  return smaller != Subset::all && includes(larger, row_of(smaller).parent);
}

std::string how_to_switch_off(Subset subset) {
  const auto& row = row_of(subset);
  if (row.variable.empty()) return fmt::format("without --{}", row.name);
  return fmt::format("without --{}, or with {}=0", row.name, row.variable);
}

bool is_on(const SubsetSwitches& switches, Subset subset) {
  const auto found = switches.find(subset);
  return found != switches.end() && found->second;
}

Subset subset_of(const SubsetSwitches& switches) {
  auto smallest = Subset::all;
  for (const auto& row : subset_rows) {
    if (!is_on(switches, row.subset)) continue;
    smallest = includes(smallest, row.subset) ? row.subset : row.parent;
  }
  return smallest;
}

SubsetSwitches switches_over(SubsetSwitches upper, const SubsetSwitches& lower) {
  const auto chosen = subset_of(upper);
  for (const auto& [subset, is_switched_on] : lower) {
    if (includes(chosen, subset) || includes(subset, chosen)) upper.emplace(subset, is_switched_on);
  }
  return upper;
}

}  // namespace minictk
