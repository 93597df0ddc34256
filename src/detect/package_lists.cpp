#include "minictk/detect/package_lists.hpp"

#include <algorithm>

namespace minictk::detect {

std::string_view stems_of(std::span<const Package> table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &Package::name);
  return row == table.end() ? "" : row->stems;
}

std::vector<TomlLine> toml_lines(const Strings& lines) {
  std::vector<TomlLine> result;
  TomlLine current;
  std::ptrdiff_t open_brackets = 0;
  for (const auto& line : lines) {
    current.text = trim(line);
    const bool is_header = open_brackets <= 0 && current.text.starts_with('[');
    if (open_brackets <= 0) {
      open_brackets = 0;
      const auto words = split(current.text.substr(0, 200), is_header ? "[]" : " \t=\"'");
      (is_header ? current.table : current.key) = words.empty() ? "" : words.front();
    }
    if (is_header) current.key.clear();
    open_brackets += std::ranges::count(line, '[') + std::ranges::count(line, '{');
    open_brackets -= std::ranges::count(line, ']') + std::ranges::count(line, '}');
    result.push_back(current);
  }
  return result;
}

Strings strings_in(const std::string& line) {
  // A string may hold the other kind of quote.
  const auto* quote = line.find('"') < line.find('\'') ? "\"" : "'";
  const auto pieces = split(" " + replace_all(line, "\"\"", ""), quote);
  Strings strings;
  for (std::size_t i = 1; i < pieces.size(); i += 2) strings.push_back(pieces[i]);
  return strings;
}

}  // namespace minictk::detect
