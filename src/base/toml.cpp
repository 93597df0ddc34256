#define TOML_IMPLEMENTATION
#include "minictk/base/toml.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"

namespace minictk {
namespace {

// toml++ limits the nesting of values, but recurses once for every dot in a key.
void refuse_deep_keys(std::string_view text) {
  toml::source_position place{1, 1};
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++place.line;
      dots = 0;
    } else if (c == '.' && ++dots > limits::toml_dots_a_line) {
      const auto message =
          fmt::format("this line is past the limit of {} dots", limits::toml_dots_a_line);
      throw toml::parse_error(message.c_str(), place);
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view text) {
  refuse_deep_keys(text);
  return toml::parse(text);
}

std::optional<toml::table> try_parse_toml(std::string_view text) {
  try {
    return parse_toml(text);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace minictk
