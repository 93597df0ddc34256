#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/os/process.hpp"

namespace minictk::cli {

struct Option {
  std::string_view name;
  // Empty for a flag.
  std::string_view value;
  std::string_view help;
  std::string_view variable = {};
  char letter = 0;
  // For completions; separated by spaces.
  std::string_view choices = {};
};

using Options = std::vector<Option>;

const Options& global_options();
// Those that choose a toolkit, and then `more`.
Options selection_options_and(const Options& more);
const Option& prefix_option();
const Option& link_mode_option();
const Option& platforms_option();

// What was given, on the command line or else in the option's variable. An empty value is no value.
class Arguments {
 public:
  void add(const Option& option, Strings values, const os::Variables& variables);

  bool has(std::string_view name) const { return values_.contains(name); }
  // The last one; empty if there is none.
  std::string value(std::string_view name) const;
  Strings values(std::string_view name) const;
  std::optional<unsigned> number(std::string_view name, unsigned least, unsigned most) const;
  // Those of `options` that were typed, as a command line.
  std::string as_typed(const Options& options) const;

  Strings operands;

 private:
  std::map<std::string, Strings, std::less<>> values_;
  Strings from_variables_;
};

}  // namespace minictk::cli
