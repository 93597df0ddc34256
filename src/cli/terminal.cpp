#include "minictk/cli/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace minictk::cli {

Terminal Terminal::of(os::Stream stream, const os::Variables& variables) {
  const auto width = variables.get("TERM") == "dumb" ? std::nullopt : os::terminal_width(stream);
  return {width, width && variables.get("NO_COLOR").empty()};
}

std::string Terminal::styled(std::string_view text, Style style) const {
  if (!has_colour) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

std::string Terminal::wrapped(std::string_view text, std::size_t column) const {
  constexpr unsigned usual_width = 80;
  constexpr unsigned widest_readable = 100;
  const auto limit = std::min(width.value_or(usual_width), widest_readable);
  std::string lines;
  auto end = column;
  for (const auto& word : split(text, " ")) {
    if (end > column && end + 1 + word.size() > limit) {
      lines += "\n" + std::string(column, ' ');
      end = column;
    } else if (end > column) {
      lines += ' ';
      ++end;
    }
    lines += word;
    end += word.size();
  }
  return lines;
}

}  // namespace minictk::cli
