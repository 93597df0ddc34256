#include "minictk/cli/output.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "minictk/base/json.hpp"

namespace minictk::cli {
namespace {

std::string_view status_name(const check::Check& check) {
  constexpr std::array<std::string_view, 4> names = {"passed", "warning", "failed", "skipped"};
  return names.at(static_cast<std::size_t>(check.status));
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error(ErrorKind::machine, "cannot write to stdout");
}

void print_line(std::string_view text) { print(fmt::format("{}\n", text)); }

std::string table(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    text.append(trim(line)).push_back('\n');
  }
  return text;
}

std::string check_line(const check::Check& check) {
  const bool needs_fix = check.status != check::Check::Status::passed && !check.fix.empty();
  return fmt::format("{}: {} ({}){}", check.name, status_name(check), check.detail,
                     needs_fix ? "\n  fix: " + check.fix : "");
}

void print_checks(const check::Checks& checks, bool as_json) {
  auto listed = Json::array();
  for (const auto& check : checks) {
    if (!as_json) print_line(check_line(check));
    listed.push_back(
        {{"name", check.name}, {"status", status_name(check)}, {"detail", check.detail}});
    if (!check.fix.empty()) listed.back()["fix"] = check.fix;
  }
  if (as_json) print(json_text({{"checks", listed}}));
}

}  // namespace minictk::cli
