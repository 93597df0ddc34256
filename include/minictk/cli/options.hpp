#pragma once

#include "minictk/cli/settings.hpp"

namespace minictk::cli {

struct Option {
  struct Number {
    std::optional<unsigned> Settings::* member;
    unsigned least;
    unsigned most;
  };
  // Unlike a list of names, each value is taken whole.
  struct Places {
    Strings Settings::* member;
  };
  using Field =
      std::variant<bool Settings::*, std::string Settings::*, Strings Settings::*, Number, Places>;

  std::string_view name;
  Field field;
  std::string_view help;
  // What the help calls its value; empty for a flag.
  std::string_view value = {};
  std::string_view variable = {};
  char letter = 0;
  // For completions; separated by spaces.
  std::string_view choices = {};

  // A later value replaces an earlier one, or adds to a list.
  void assign(Settings& settings, const std::string& text) const;
  void assign_variable(Settings& settings, const std::string& text) const;
};

using Options = std::vector<Option>;

const Options& global_options();
const Options& choosing_options();
// One of those, or of the options that only some commands take.
const Option& option_named(std::string_view name);

}  // namespace minictk::cli
