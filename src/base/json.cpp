#include "minictk/base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk {
namespace {

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  auto at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

// The library's own depth callback rescans each container at every close, in quadratic time.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size() && depth <= limits::document_nesting; ++i) {
    const char c = text[i];
    if (c == '"')
      i = closing_quote(text, i);
    else if (c == '{' || c == '[')
      ++depth;
    else if (c == '}' || c == ']')
      --depth;
  }
  return depth > limits::document_nesting;
}

std::string next_index(const std::string& index) {
  return index.empty() ? "0" : std::to_string(parse_number(index).value_or(0) + 1);
}

}  // namespace

Json parse_json(std::string_view text, const std::string& document, ErrorKind kind,
                const std::string& hint) {
  if (text.size() > limits::document_bytes) {
    throw Error(
        kind,
        fmt::format("{} is past the limit of {}", document, human_size(limits::document_bytes)),
        hint);
  }
  if (nests_too_deeply(text)) {
    throw Error(
        kind,
        fmt::format("{} is nested past the limit of {} levels", document, limits::document_nesting),
        hint);
  }
  // The library takes it for the end, and would pass over whatever follows.
  if (text.find('\0') != std::string_view::npos)
    throw Error(kind, document + " is not valid UTF-8 JSON: it holds a NUL byte", hint);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    const auto reason = what.substr(what.find("] ") + 2);
    throw Error(kind,
                fmt::format("{} is not valid UTF-8 JSON: {}", document,
                            reason.substr(0, reason.find("; last read"))),
                hint);
  }
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string string_member(const Json& object, const char* key) {
  const auto member = object.find(key);
  return member != object.end() && member->is_string() ? member->get<std::string>() : "";
}

void require_only(const Json& object, const Strings& keys) {
  if (!object.is_object())
    throw BadValue({}, "an object was expected in place of " + in_quotes(object.dump()));
  for (const auto& member : object.items()) {
    if (!contains(keys, member.key()))
      throw BadValue({member.key()}, unknown_key(member.key(), keys));
  }
}

// The library's parser has no positions, and its callback takes quadratic time.
std::size_t line_of(const std::string& text, const Strings& place) {
  // A key or an index for each container that is open.
  Strings reached;
  std::string openers;
  bool awaits_step = false;
  std::size_t line = 1;
  std::size_t best_line = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    line += c == '\n' ? 1 : 0;
    if (trim({&c, 1}).empty()) continue;
    const auto start = at;
    if (c == '"') at = closing_quote(text, at);
    if (std::exchange(awaits_step, false) && c != ']' && c != '}') {
      reached.back() = openers.back() == '{' ? text.substr(start + 1, at - start - 1)
                                             : next_index(reached.back());
      if (reached.size() <= place.size() &&
          std::equal(reached.begin(), reached.end(), place.begin()))
        best_line = line;
    }
    if (c == '{' || c == '[') {
      reached.emplace_back();
      openers += c;
    } else if (c == '}' || c == ']') {
      reached.pop_back();
      openers.pop_back();
    }
    awaits_step = c == '{' || c == '[' || c == ',';
  }
  return best_line;
}

}  // namespace minictk
