// What the readers of Cargo's and of Python's lists of packages share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/base/toml.hpp"

namespace minictk::detect {

// What a crate or a Python package loads, or needs to be built.
struct PackageNeeds {
  std::string_view name;
  std::string_view stems;
};
// Empty for a name that the table lacks.
std::string_view stems_of(std::span<const PackageNeeds> table, std::string_view name);

using TomlView = toml::node_view<const toml::node>;

// A string of a TOML file, with its line.
struct TomlString {
  std::string text;
  std::size_t line;
};
// The strings of an array. None for any other value, or for one that is absent.
std::vector<TomlString> strings_in(TomlView array);

// An empty table for any other value, or for one that is absent.
const toml::table& table_at(TomlView value);

}  // namespace minictk::detect
