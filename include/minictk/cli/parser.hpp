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
  // A hint that gives this very command for conda-forge; empty if it cannot be given for that.
  std::string hint_to_use_conda() const;
};

}  // namespace minictk::cli
