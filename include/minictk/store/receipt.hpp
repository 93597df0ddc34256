#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/member.hpp"
#include "minictk/base/path.hpp"

// What a folder should hold: a line for each member, with tabs between its type, size, mtime, XXH3,
// path and link target, and a last line with the XXH3 of all before it. JSON was rejected because a
// warm fetch reads thousands of these lines. Names have no control characters, so none is escaped.
namespace minictk::store {

std::string receipt_text(const Members& members);
// Nothing if it is damaged in any way.
std::optional<Members> parse_receipt(std::string_view text);
std::optional<Members> read_receipt(const Path& file);

enum class Scrutiny : std::uint8_t {
  // Reads a file only if its mtime has moved, as it does when a CI cache copies it.
  quick,
  every_byte,
};

bool is_intact(const Path& root, const Member& member, Scrutiny scrutiny);

}  // namespace minictk::store
