#include "minictk/detect/package_lists.hpp"

#include <algorithm>

namespace minictk::detect {

std::string_view stems_of(std::span<const PackageNeeds> table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &PackageNeeds::name);
  return row == table.end() ? "" : row->stems;
}

std::vector<TomlString> strings_in(TomlView array) {
  std::vector<TomlString> strings;
  const auto* items = array.as_array();
  if (items == nullptr) return strings;
  for (const auto& item : *items) {
    if (const auto* text = item.as_string())
      strings.push_back({text->get(), item.source().begin.line});
  }
  return strings;
}

const toml::table& table_at(TomlView value) {
  static const toml::table empty;
  const auto* table = value.as_table();
  return table != nullptr ? *table : empty;
}

}  // namespace minictk::detect
