#pragma once

#include "minictk/check/check.hpp"
#include "minictk/host/compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

Check check_driver(const std::optional<host::Driver>& driver, const cuda::Version& cuda);

// Why a build with this toolkit, in this environment, would fail. `activate` is the command that
// a fix tells the user to run.
Checks diagnose(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
                const os::Variables& variables, const std::string& activate);

}  // namespace minictk::check
