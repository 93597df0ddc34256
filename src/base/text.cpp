#include "minictk/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <locale>
#include <utility>

namespace minictk {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

// Swapping two neighbours counts as one edit, since that is the commonest typo.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

Strings split(std::string_view text, std::string_view separators) {
  // find_first_of would search the separators anew for each letter.
  std::bitset<256> is_separator;
  for (const char c : separators) is_separator[static_cast<unsigned char>(c)] = true;

  Strings pieces;
  for (std::size_t start = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && !is_separator[static_cast<unsigned char>(text[end])]) continue;
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string text;
  for (const auto& piece : pieces)
    text.append(&piece == pieces.data() ? "" : separator).append(piece);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const auto start = text.find_first_not_of(space);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(space) - start + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

bool has_control_character(std::string_view text) { return std::ranges::any_of(text, is_control); }

std::string take_utf8(std::string& bytes) {
  const bool is_big_endian = std::string_view("\xfe\xff").starts_with(bytes.substr(0, 2));
  if (!is_big_endian && !std::string_view("\xff\xfe").starts_with(bytes.substr(0, 2))) {
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
    return std::exchange(bytes, "");
  }
  if (bytes.size() < 2) return "";

  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto high = static_cast<unsigned char>(bytes[is_big_endian ? at : at + 1]);
    const auto low = static_cast<unsigned char>(bytes[is_big_endian ? at + 1 : at]);
    units += static_cast<char16_t>((high * 256) + low);
  }
  using Utf16 = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  std::u8string text(3 * units.size(), 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  const auto result = std::use_facet<Utf16>(std::locale::classic())
                          .out(state, units.data(), units.data() + units.size(), read, text.data(),
                               text.data() + text.size(), written);
  // What follows a malformed character is dropped with it.
  bytes.erase(2, 2 * (result == Utf16::error ? units.size()
                                             : static_cast<std::size_t>(read - units.data())));
  return {text.data(), written};
}

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<unsigned> number_after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  text = trim(text.substr(at + marker.size()));
  unsigned value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
    return std::nullopt;
  return value;
}

std::optional<std::string> closest_match(std::string_view typo, const Strings& candidates) {
  typo = typo.substr(0, 64);
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(2, typo.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    if (const auto distance = edit_distance(typo, candidate); distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string unknown_key(std::string_view key, const Strings& known) {
  const auto meant = closest_match(key, known);
  return "unknown key " + in_quotes(key) +
         (meant ? "; did you mean '" + *meant + "'?" : "; the keys are " + join(known, ", "));
}

std::string human_size(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.2f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.1f} MB", size / 1e6);
  if (size >= 1e3) return fmt::format("{:.1f} kB", size / 1e3);
  return fmt::format("{} B", bytes);
}

// As a path, an address has lost a slash. C:/ is a drive.
bool may_be_an_address(std::string_view text) {
  const auto colon = text.find(":/", 2);
  if (colon == std::string_view::npos) return false;
  return contains(text, "@") || (text.substr(colon).starts_with("://") && !text.ends_with("://"));
}

std::string unless_an_address(std::string_view text) {
  return std::string(may_be_an_address(text) ? withheld_address : text);
}

std::string in_quotes(std::string_view text) {
  if (may_be_an_address(text)) return std::string(withheld_address);
  constexpr std::size_t longest = 300;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, is_control, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

}  // namespace minictk
