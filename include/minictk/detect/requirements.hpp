#pragma once

#include "minictk/base/path.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// Lists of Python packages in pip's own format: a requirement or an option on each line.

// With the lines of the files that they name with -r or -c, from that folder.
Strings with_included_files(const Strings& lines, const Path& folder);

// What a command such as `pip install` names, as such lines. None for another command.
Strings as_requirements(const Strings& command);

// What those lines and the files that they include say. Each counts for the line that leads to it.
FileMentions mentions_in_requirements(const Strings& lines, const Path& folder);

}  // namespace minictk::detect
