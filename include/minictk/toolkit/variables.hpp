#pragma once

#include <string>
#include <vector>

#include "minictk/toolkit/exports.hpp"

// The table of every variable that a toolkit sets. It drives the exports, --unset and each format.
namespace minictk::toolkit {

// What becomes of the user's own value.
enum class Merge : std::uint8_t {
  replaced,
  // It wins.
  kept,
  // It follows the toolkit's folders, or flags.
  after_folders,
  after_flags,
};

struct Variable {
  std::string name;
  Merge merge;
  // The toolkit's part: a value, or folders, or flags. With none, the variable is left alone.
  Strings parts;
  // Of a list of folders: the user's entries that leave it.
  Strings left_out = {};
};

// In the order in which they are printed.
std::vector<Variable> variables_of(const Activation& activation);
// Each list, with all that any toolkit at that root may have put into it.
std::vector<Variable> lists_of_any_toolkit_at(const Path& root);

}  // namespace minictk::toolkit
