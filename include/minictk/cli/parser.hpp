#pragma once

#include "minictk/cli/commands.hpp"

namespace minictk::cli {

struct CommandLine {
  // Set as soon as it is known, even if parsing then fails.
  const Command* command = nullptr;
  Arguments arguments;
  bool wants_version = false;
  bool wants_help = false;

  // The words that were parsed.
  Strings typed;

  void parse(Strings words, const os::Variables& variables);
};

}  // namespace minictk::cli
