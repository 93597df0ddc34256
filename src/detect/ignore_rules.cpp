#include "minictk/detect/ignore_rules.hpp"

#include <algorithm>

namespace minictk::detect {
namespace {

// Matches `pattern` against `text` where `is_star` items stand for any run. Only the last star is
// ever gone back to, so no pattern takes exponential time. `step` gives the length of the pattern's
// item at that place if it matches, else 0.
template <class Pattern, class Text, class IsStar, class Step>
bool matches(const Pattern& pattern, const Text& text, const IsStar& is_star, const Step& step) {
  std::size_t at = 0;
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  for (std::size_t next = 0; next < text.size();) {
    if (at < pattern.size() && is_star(pattern[at])) {
      after_star = ++at;
      star_end = next;
    } else if (const auto length = at < pattern.size() ? step(at, text[next]) : 0) {
      at += length;
      ++next;
    } else if (after_star > 0) {
      at = after_star;
      next = ++star_end;
    } else {
      return false;
    }
  }
  while (at < pattern.size() && is_star(pattern[at])) ++at;
  return at == pattern.size();
}

// For "[a-z]", "?", an escaped character or a plain one.
std::size_t length_if_it_matches(std::string_view pattern, char c) {
  if (pattern[0] == '\\' && pattern.size() > 1) return pattern[1] == c ? 2 : 0;
  const auto close = pattern[0] == '[' ? pattern.find(']', 2) : std::string_view::npos;
  if (close == std::string_view::npos) return pattern[0] == c || pattern[0] == '?' ? 1 : 0;
  const bool is_negated = pattern[1] == '!' || pattern[1] == '^';
  bool is_member = false;
  for (std::size_t i = is_negated ? 2 : 1; i < close; ++i) {
    const bool is_range = i + 2 < close && pattern[i + 1] == '-';
    is_member |= pattern[i] <= c && c <= pattern[is_range ? i + 2 : i];
    if (is_range) i += 2;
  }
  return is_member != is_negated ? close + 1 : 0;
}

bool name_matches(std::string_view pattern, std::string_view name) {
  return matches(
      pattern, name, [](char c) { return c == '*'; },
      [&](std::size_t at, char c) { return length_if_it_matches(pattern.substr(at), c); });
}

}  // namespace

IgnoreRules::IgnoreRules(std::string_view text) {
  for (auto line : split(text, "\r\n")) {
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.pop_back();
    if (line.starts_with('#')) continue;
    Rule rule{
        .steps = {}, .is_negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
    if (rule.is_negated) line.erase(0, 1);
    rule.steps = split(line, "/");
    if (rule.steps.empty()) continue;
    if (rule.steps.size() == 1 && !line.starts_with('/'))
      rule.steps.insert(rule.steps.begin(), "**");
    // "a/**" is what lies in a, and not a itself.
    if (rule.steps.back() == "**") rule.steps.emplace_back("*");
    rules_.push_back(std::move(rule));
  }
  std::ranges::reverse(rules_);
}

IgnoreRules::Match IgnoreRules::match(std::string_view path, bool is_folder) const {
  const auto names = split(path, "/");
  for (const auto& rule : rules_) {
    if ((rule.only_folders && !is_folder) || !name_matches(rule.steps.back(), names.back()))
      continue;
    const auto is_any_depth = [](const std::string& step) { return step == "**"; };
    const auto step_matches = [&](std::size_t at, const std::string& name) -> std::size_t {
      return name_matches(rule.steps[at], name) ? 1 : 0;
    };
    if (matches(rule.steps, names, is_any_depth, step_matches))
      return rule.is_negated ? Match::kept : Match::ignored;
  }
  return Match::none;
}

}  // namespace minictk::detect
