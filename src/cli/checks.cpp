#include "minictk/cli/checks.hpp"

#include <fmt/format.h>

#include <array>

namespace minictk::cli {
namespace {

using check::Check;

struct Look {
  std::string_view word;
  std::string_view mark;
  Style style;
};

Look look_of(const Check& check) {
  constexpr auto by_status = std::to_array<Look>({{"passed", "✓", Style::green},
                                                  {"warning", "!", Style::yellow},
                                                  {"failed", "✗", Style::red},
                                                  {"skipped", "-", Style::dim}});
  return by_status.at(static_cast<std::size_t>(check.status));
}

bool needs_fix(const Check& check) {
  return check.status != Check::Status::passed && !check.fix.empty();
}

// A fix is not wrapped, since it may be a command to copy.
std::string fixes_text(const check::Checks& checks, const Terminal& terminal) {
  Strings given;
  std::string text;
  for (const auto& check : checks) {
    if (!needs_fix(check) || contains(given, check.fix)) continue;
    given.push_back(check.fix);
    Strings names;
    for (const auto& other : checks) {
      if (needs_fix(other) && other.fix == check.fix) names.push_back(other.name);
    }
    const auto heading = fmt::format("To fix {}:", join(names, ", "));
    text += fmt::format("\n{}\n  {}\n", terminal.styled(heading, Style::bold), check.fix);
  }
  return text;
}

std::string marked_text(const check::Checks& checks, const Terminal& terminal) {
  std::size_t name_width = 0;
  for (const auto& check : checks) name_width = std::max(name_width, check.name.size());
  const auto column = name_width + 4;
  std::string text;
  for (const auto& check : checks) {
    const auto look = look_of(check);
    auto detail =
        check.status == Check::Status::skipped ? "skipped: " + check.detail : check.detail;
    // A compiler's output keeps its lines.
    if (!contains(detail, "\n")) detail = terminal.wrapped(detail, column);
    const auto name = fmt::format("{} {:<{}}", look.mark, check.name, name_width);
    text += fmt::format("{}  {}\n", terminal.styled(name, look.style), detail);
  }
  return text + fixes_text(checks, terminal);
}

}  // namespace

std::string check_line(const Check& check) {
  return fmt::format("{}: {} ({}){}", check.name, look_of(check).word, check.detail,
                     needs_fix(check) ? "\n  fix: " + check.fix : "");
}

std::string checks_text(const check::Checks& checks, const Terminal& terminal) {
  if (terminal.width) return marked_text(checks, terminal);
  std::string text;
  for (const auto& check : checks) text += check_line(check) + "\n";
  return text;
}

Json checks_json(const check::Checks& checks) {
  auto listed = Json::array();
  for (const auto& check : checks) {
    listed.push_back(
        {{"name", check.name}, {"status", look_of(check).word}, {"detail", check.detail}});
    if (!check.fix.empty()) listed.back()["fix"] = check.fix;
  }
  return {{"checks", listed}};
}

}  // namespace minictk::cli
