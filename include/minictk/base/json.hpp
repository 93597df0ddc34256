#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk {

using Json = nlohmann::json;

// Within the stated limits of size and nesting. `document` names it in an error of `kind`.
Json parse_json(std::string_view text, const std::string& document, ErrorKind kind,
                const std::string& hint = {});
// Indented, with sorted keys and a last newline, so that it diffs well.
std::string json_text(const Json& json);
// The member's text; empty if it is absent or no string.
std::string string_member(const Json& object, const char* key);
// Throws BadValue for what is no object, or has another key.
void require_only(const Json& object, const Strings& keys);
// The line of valid JSON on which `place`, or as much of it as exists, is found.
std::size_t line_of(const std::string& text, const Strings& place);

}  // namespace minictk
