#pragma once

#include "minictk/cli/arguments.hpp"

namespace minictk::cli {

struct Option {
  struct Number {
    std::optional<unsigned> Arguments::* member;
    unsigned least;
    unsigned most;
  };
  // Unlike a list of names, each value is taken whole.
  struct WholeValues {
    Strings Arguments::* member;
  };
  using Field = std::variant<bool Arguments::*, std::string Arguments::*, Strings Arguments::*,
                             Number, WholeValues, Subset, project::SpecOption::Parsed>;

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
  void assign(Arguments& arguments, const std::string& text) const;
  void assign_variable(Arguments& arguments, const std::string& text) const;
};

using Options = std::vector<Option>;

const Options& global_options();
const Options& choosing_options();
// One of those, or of the options that only some commands take.
const Option& option_named(std::string_view name);

}  // namespace minictk::cli
