#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/digest.hpp"
#include "minictk/base/member.hpp"
#include "minictk/os/file.hpp"

// What a folder should hold: a line for each member, with tabs between its type, size, mtime, XXH3,
// path and link target, and a last line with the XXH3 of all before it. JSON was rejected because a
// warm fetch reads thousands of these lines. Names have no control characters, so none is escaped.
namespace minictk::store {

std::string receipt_text(const Members& members);
// Nothing if it is damaged in any way.
std::optional<Members> parse_receipt(std::string_view text);
std::optional<Members> read_receipt(const Path& file);
// Of all but their order and dates.
Sha256 contents_digest(Members members);

enum class Depth : std::uint8_t {
  // Reads a file only if its mtime has moved, as it does when a CI cache copies it.
  quick,
  every_byte,
};

// Whether the member is intact. A file of which only the mtime has moved gets its own back, which
// spares the next run the reading; and so does one that has lost its mode.
[[nodiscard]] bool check_and_restore_metadata(const Path& root, const Member& member, Depth depth);
std::uint64_t hash_of(const os::File& file);

}  // namespace minictk::store
