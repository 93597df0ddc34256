#pragma once

#include <string>

#include "minictk/project/spec.hpp"

namespace minictk::project {

// Writing minictk.toml. An edit changes only the list of names, and keeps every other byte.

// For each component, the file and line that ask for it.
using Places = std::map<std::string, std::string>;

// `spec` must be normalized. The places become its comments.
std::string new_project_text(const Spec& spec, const Strings& platforms, const Places& needed,
                             const Places& suggested);

// Whether two names mean one component or product, of whatever version.
bool is_same_component(const std::string& a, const std::string& b);
// Both throw ErrorKind::request if the text is no project file, or the edit cannot be made.
std::string with_component(std::string text, const std::string& name, const std::string& origin);
std::string without_component(std::string text, const std::string& name, const std::string& origin);

}  // namespace minictk::project
