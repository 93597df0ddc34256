#include "minictk/source/conda/table.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace minictk::source::conda {

std::vector<PackageRow> package_rows(const std::string& subdir) {
  constexpr std::array columns = {Subset::link_only, Subset::slim, Subset::all};
  std::vector<PackageRow> rows;
  for (const auto& line : split(table_text(), "\r\n")) {
    if (line.starts_with('#')) continue;
    const auto words = split(replace_all(line, "@", subdir), " ");
    auto& row = rows.emplace_back(PackageRow{words.front()});
    std::size_t column = 0;
    for (const auto& word : std::span(words).subspan(1)) {
      if (word == "|") {
        ++column;
        continue;
      }
      const auto subset = columns.at(column);
      row.parts.push_back(
          {replace_all(word, "?", ""), subset, word.ends_with('?') || subset == Subset::all});
    }
  }
  return rows;
}

bool has_static_package(const std::string& component) {
  return std::ranges::any_of(package_rows(""), [&](const PackageRow& row) {
    return row.component == component && row.parts.back().subset == Subset::all;
  });
}

}  // namespace minictk::source::conda
