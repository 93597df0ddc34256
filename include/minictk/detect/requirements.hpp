#pragma once

#include <map>

#include "minictk/base/path.hpp"
#include "minictk/detect/mentions.hpp"
#include "minictk/detect/package_lists.hpp"

namespace minictk::detect {

// Lists of Python packages in pip's own format: a requirement or an option on each line.

// With the lines of the files that they name with -r or -c, from that folder.
Strings with_included_files(const Strings& lines, const Path& folder);

// Those that a pyproject.toml in that folder has setuptools read from files, each with the line
// that names its file.
std::vector<TomlString> requirements_in_named_files(const toml::table& project, const Path& folder);

// The same for its extras, by their names.
std::map<std::string, std::vector<TomlString>> extras_in_named_files(const toml::table& project,
                                                                     const Path& folder);

// What a command such as `pip install` names, as such lines. None for another command.
Strings as_requirements(const Strings& command);

// What those lines and the files that they include say. Each counts for the line that leads to it.
FileMentions mentions_in_requirements(const Strings& lines, const Path& folder);

// uv.lock, pylock.toml or pylock.NAME.toml.
bool is_python_lock(const std::string& name);

}  // namespace minictk::detect
