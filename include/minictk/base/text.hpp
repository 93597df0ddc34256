#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk {

using Strings = std::vector<std::string>;

// Empty pieces are dropped.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator);
std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);
bool has_control_character(std::string_view text);

// Takes the text out of `bytes`, as UTF-8 with no byte-order mark. Only its mark tells UTF-16. That
// mark stays in `bytes` with any unfinished character, so a stream can append its next piece.
std::string take_utf8(std::string& bytes);

// The whole text must be digits.
std::optional<std::uint64_t> parse_number(std::string_view text, int base = 10);
// The digits that follow the first `marker`, after any spaces.
std::optional<unsigned> number_after(std::string_view text, std::string_view marker);
// The candidate that `typo` most likely stands for.
std::optional<std::string> closest_match(std::string_view typo, const Strings& candidates);
std::string unknown_key(std::string_view key, const Strings& known);
std::string human_size(std::uint64_t bytes);

// An address in the wrong place may hold a password, so a message has this instead.
inline constexpr std::string_view withheld_address = "(an address)";
bool may_be_an_address(std::string_view text);
std::string unless_an_address(std::string_view text);
// Foreign text for a message: in quotes, shortened, no address, and unable to drive a terminal.
std::string in_quotes(std::string_view text);

}  // namespace minictk
