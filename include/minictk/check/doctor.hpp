#pragma once

#include "minictk/check/check.hpp"
#include "minictk/check/host_compiler.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// Why a build with this toolkit, in this environment, would fail. `activate` is the command that
// a fix tells the user to run.
Checks diagnose(const toolkit::Toolkit& toolkit, const HostCompiler& host,
                const os::Variables& variables, const std::string& activate);

}  // namespace minictk::check
