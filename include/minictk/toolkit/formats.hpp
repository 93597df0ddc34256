#pragma once

#include <cstdint>

#include "minictk/toolkit/exports.hpp"

// Exports as text. In every format a value stays text, or is refused.
namespace minictk::toolkit {

enum class Format : std::uint8_t {
  sh,
  fish,
  powershell,
  cmd,
  github,
  json,
  dotenv,
  dockerfile,
  cibuildwheel
};

Format parse_format(std::string_view name);
// Whether the text is read on another machine, where the toolkit need not be yet.
bool is_for_elsewhere(Format format);
// Throws if this format's readers would take the root for another. `render` does so too.
void refuse_root_for(Format format, const std::string& root);
// For GitHub: the lines of GITHUB_ENV, which leave out PATH.
std::string render(const Exports& exports, Format format);
std::string github_path_lines(const Exports& exports);

// One word for a POSIX shell, quoted only if it must be.
std::string shell_word(const std::string& text);
bool is_utf8(const std::string& text);

}  // namespace minictk::toolkit
