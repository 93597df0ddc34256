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

bool includes(Subset larger, Subset smaller) {
  if (larger == smaller) return true;
  return smaller != Subset::all && includes(larger, row_of(smaller).parent);
}

std::string how_to_switch_off(Subset subset) {
  const auto& row = row_of(subset);
  if (row.variable.empty()) return fmt::format("without --{}", row.name);
  return fmt::format("without --{}, or with {}=0", row.name, row.variable);
}

Subset subset_of(const SubsetSwitches& switches) {
  auto smallest = Subset::all;
  for (const auto& [subset, is_on] : switches) {
    if (is_on) smallest = subset;
  }
  return smallest;
}

}  // namespace minictk
