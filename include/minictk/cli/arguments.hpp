#pragma once

#include "minictk/select/settings.hpp"

namespace minictk::cli {

// All that was given: the settings that choose and get a toolkit, and those of single commands.
struct Arguments : select::Settings {
  bool json = false;
  bool quiet = false;
  bool verbose = false;

  bool no_self_test = false;
  bool require_compiler = false;
  bool require_gpu = false;
  bool unset = false;
  std::string format;
  std::string output;
  std::string older_than;
  std::string max_size;

  Strings operands;
  // The options that were typed to choose the toolkit, as a command line.
  std::string as_typed;
};

}  // namespace minictk::cli
