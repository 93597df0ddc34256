// What the readers of Cargo's and of Python's lists of packages share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/base/text.hpp"

namespace minictk::detect {

// What a crate or a Python package loads, or needs to be built.
struct Package {
  std::string_view name;
  std::string_view stems;
};
// Empty for a name that the table lacks.
std::string_view stems_of(std::span<const Package> table, std::string_view name);

// One line of a TOML file, with the table and the key that it belongs to.
struct TomlLine {
  std::string table;
  std::string key;
  std::string text;
};
std::vector<TomlLine> toml_lines(const Strings& lines);

// What stands between its quotes.
Strings strings_in(const std::string& line);

}  // namespace minictk::detect
