#pragma once

#include <string>
#include <vector>

#include "minictk/base/text.hpp"

// What an activation has done to the user's variables, as far as its root does not tell. The next
// activation and --unset undo it.
namespace minictk::toolkit {

inline constexpr auto active_edits = "MINICTK_ACTIVE_EDITS";

struct Edit {
  // Each value is the letter under which it is written.
  enum class Kind : std::uint8_t {
    // `text` is the earlier value. `number` is a hash of the new one, which the user may replace.
    set = 's',
    added_folder = 'a',
    added_flags = 'f',
    // `number` is its place in the list.
    removed_folder = 'r',
    // The variable was set, but empty.
    filled = 'e',
  };

  Kind kind;
  std::string name;
  std::string text;
  std::uint64_t number = 0;

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;

// Only letters, digits and marks that every format carries as they are.
std::string edits_text(const Edits& edits);
// Passes over what it cannot read.
Edits parse_edits(const std::string& text);

}  // namespace minictk::toolkit
