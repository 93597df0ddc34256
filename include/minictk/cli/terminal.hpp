#pragma once

#include <optional>
#include <string>

#include "minictk/os/machine.hpp"
#include "minictk/os/process.hpp"

namespace minictk::cli {

// The values are ANSI's.
enum class Style : std::uint8_t { bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 };

// What a stream can show. A file or a pipe has no width and no colour.
struct Terminal {
  std::optional<unsigned> width = {};
  bool has_colour = false;

  static Terminal of(os::Stream stream, const os::Variables& variables);

  std::string styled(std::string_view text, Style style) const;
  // Breaks `text` at spaces. It starts at `column`, and so does each further line.
  std::string wrapped(std::string_view text, std::size_t column) const;
};

}  // namespace minictk::cli
