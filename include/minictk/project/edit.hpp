#pragma once

#include <string>

#include "minictk/project/spec.hpp"

namespace minictk::project {

// Writing minictk.toml. An edit changes only one value, and keeps every other byte.

// For each component, the file and line that ask for it.
using Places = std::map<std::string, std::string>;

// `spec` must be normalized. The places become its comments.
std::string new_project_text(const Spec& spec, const SubsetSwitches& subsets,
                             const Strings& platforms, const Places& needed,
                             const Places& suggested);

// Whether two names mean one component or product, of whatever version.
bool is_same_component(const std::string& a, const std::string& b);
// These throw ErrorKind::request if the text is no project file, or the edit cannot be made.
std::string with_component(std::string text, const std::string& name, const std::string& origin);
std::string without_component(std::string text, const std::string& name, const std::string& origin);
// The text must name a release already.
std::string with_release(std::string text, const std::string& release, const std::string& origin);

}  // namespace minictk::project
