#pragma once

#include "minictk/cli/commands.hpp"

namespace minictk::cli {

constexpr std::string_view program_summary =
    "A working CUDA Toolkit in seconds, with no root and no installer";

struct CommandLine {
  // Set as soon as it is known, even if parsing then fails.
  const Command* command = nullptr;
  Arguments arguments;
  bool wants_version = false;
  // Not empty if help was asked for.
  std::string help;

  // The words that were parsed.
  Strings typed;

  void parse(Strings words, const os::Variables& variables);
  // A hint that gives this very command for conda-forge; empty if it cannot be given for that.
  std::string hint_to_use_conda() const;
};

}  // namespace minictk::cli
