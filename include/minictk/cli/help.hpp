#pragma once

#include "minictk/cli/commands.hpp"
#include "minictk/cli/terminal.hpp"

namespace minictk::cli {

constexpr std::string_view program_summary =
    "A working CUDA Toolkit in seconds, with no root and no installer";

// One line for each command, so that it fits a screen.
std::string overview_text(const Terminal& terminal);

// Of the whole program if `command` is null.
std::string help_text(const Command* command, const Terminal& terminal);

// For a command of another tool's, such as "install": how minictk does that. Empty for other words.
std::string_view hint_for_foreign_command(std::string_view word);

}  // namespace minictk::cli
