#include "minictk/cli/output.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "minictk/base/error.hpp"

namespace minictk::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error(ErrorKind::machine, "cannot write to stdout");
}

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

}  // namespace minictk::cli
