#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/base/text.hpp"

namespace minictk::detect {

// The patterns of one .gitignore.
class IgnoreRules {
 public:
  enum class Match : std::uint8_t { none, ignored, kept };

  explicit IgnoreRules(std::string_view text);
  // `path` is relative to the file's folder. The last pattern that matches decides.
  Match match(std::string_view path, bool is_folder) const;

 private:
  struct Rule {
    // The pattern's steps, with "**" before one that may match at any depth.
    Strings steps;
    bool is_negated = false;
    bool only_folders = false;
  };
  // The last first.
  std::vector<Rule> rules_;
};

}  // namespace minictk::detect
