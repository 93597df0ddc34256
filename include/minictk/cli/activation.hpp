#pragma once

#include "minictk/check/workshop.hpp"
#include "minictk/cli/invocation.hpp"
#include "minictk/host/compiler.hpp"
#include "minictk/toolkit/environment.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::cli {

// For checks, which say themselves what is wrong with it.
check::Setup setup_of(const Invocation& invocation, const toolkit::Toolkit& toolkit);
// For this machine's shells.
toolkit::Exports activate(const Invocation& invocation, const toolkit::Toolkit& toolkit);
// The line that makes the user's shell use this toolkit.
std::string activation_command(const Invocation& invocation, const toolkit::Toolkit& toolkit);
// The command or the option that adds these components.
std::string how_to_add(const Invocation& invocation, const Strings& stems);
// Only Git Bash and its kin set MSYSTEM.
bool prefers_powershell(const os::Variables& variables);

}  // namespace minictk::cli
