#include "minictk/base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk {
namespace {

// The library's own depth callback rescans each container at every close, in quadratic time.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= limits::document_nesting; ++i) {
    const char c = text[i];
    if (c == '"')
      in_string = !in_string;
    else if (in_string)
      i += c == '\\' ? 1 : 0;
    else if (c == '{' || c == '[')
      ++depth;
    else if (c == '}' || c == ']')
      --depth;
  }
  return depth > limits::document_nesting;
}

}  // namespace

Json parse_json(std::string_view text, const std::string& origin, ErrorKind kind,
                const std::string& hint) {
  if (text.size() > limits::document_bytes) {
    throw Error(
        kind, fmt::format("{} is past the limit of {}", origin, human_size(limits::document_bytes)),
        hint);
  }
  if (nests_too_deeply(text)) {
    throw Error(
        kind,
        fmt::format("{} is nested past the limit of {} levels", origin, limits::document_nesting),
        hint);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    const auto reason = what.substr(what.find("] ") + 2);
    throw Error(kind,
                fmt::format("{} is not valid UTF-8 JSON: {}", origin,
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

std::size_t line_of(const std::string& text, const Strings& place) {
  using Event = Json::parse_event_t;
  std::istringstream stream(text);
  Strings reached;
  std::streamoff offset = 0;
  const auto track = [&](int depth, Event event, const Json& parsed) {
    const auto level = static_cast<std::size_t>(depth);
    if (level == 0 || event == Event::object_end || event == Event::array_end) return true;
    reached.resize(level);
    auto& step = reached.back();
    if (event == Event::key)
      step = parsed.get<std::string>();
    else if (step.empty() || parse_number(step))
      step = step.empty() ? "0" : std::to_string(parse_number(step).value_or(0) + 1);
    if (level <= place.size() && std::equal(reached.begin(), reached.end(), place.begin()))
      offset = std::streamoff(stream.tellg()) - 1;
    return true;
  };
  std::ignore = Json::parse(stream, track);
  return 1 + static_cast<std::size_t>(std::count(
                 text.begin(), text.begin() + std::max<std::streamoff>(offset, 0), '\n'));
}

}  // namespace minictk
