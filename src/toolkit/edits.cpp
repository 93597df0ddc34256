#include "minictk/toolkit/edits.hpp"

#include <fmt/format.h>

namespace minictk::toolkit {
namespace {

// As in an address, but with a mark that no shell and no batch file gives a meaning.
constexpr char escape_mark = '@';

std::string with_escapes(const std::string& text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.=/";
  std::string escaped;
  for (const char letter : text) {
    if (plain.find(letter) != std::string_view::npos)
      escaped += letter;
    else
      escaped += fmt::format("{}{:02x}", escape_mark, static_cast<unsigned char>(letter));
  }
  return escaped;
}

std::string without_escapes(const std::string& escaped) {
  std::string text;
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    const auto code =
        escaped[at] == escape_mark ? parse_number(escaped.substr(at + 1, 2), 16) : std::nullopt;
    text += code ? static_cast<char>(*code) : escaped[at];
    if (code) at += 2;
  }
  return text;
}

}  // namespace

std::string edits_text(const Edits& edits) {
  Strings words;
  for (const auto& [kind, name, text, number] : edits)
    words.push_back(
        fmt::format("{}{:x}+{}+{}", static_cast<char>(kind), number, name, with_escapes(text)));
  return join(words, ",");
}

Edits parse_edits(const std::string& text) {
  Edits edits;
  for (const auto& word : split(text, ",")) {
    auto fields = split(word, "+");
    fields.resize(3);
    const auto number = fields[0].empty() ? std::nullopt : parse_number(fields[0].substr(1), 16);
    // A name becomes part of a script.
    const bool is_name =
        !fields[1].empty() && lower_case(fields[1]).find_first_not_of(
                                  "abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    if (number && is_name && contains("safre", fields[0].substr(0, 1)))
      edits.push_back(
          {static_cast<Edit::Kind>(fields[0][0]), fields[1], without_escapes(fields[2]), *number});
  }
  return edits;
}

}  // namespace minictk::toolkit
