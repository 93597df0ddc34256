#pragma once

#include <string>

#include "minictk/project/spec.hpp"

namespace minictk::project {

// Writing minictk.toml. An edit changes only one value, and keeps every other byte.

// What `init` writes down.
struct NewProject {
  // Normalized, and with a release.
  Spec spec;
  SubsetSwitches subsets = {};
  Strings platforms = {};
  Strings programs = {};
  // For comments: each component with the file and line that ask for it.
  std::map<std::string, std::string> needed = {};
  std::map<std::string, std::string> suggested = {};
};

std::string new_project_text(const NewProject& project);

// Whether two names mean one component or product, of whatever version.
bool is_same_component(const std::string& a, const std::string& b);
// These throw ErrorKind::request if the text is no project file, or the edit cannot be made.
std::string with_component(std::string text, const std::string& name, const std::string& origin);
std::string without_component(std::string text, const std::string& name, const std::string& origin);
// The text must name a release already.
std::string with_release(std::string text, const Release& release, const std::string& origin);

}  // namespace minictk::project
