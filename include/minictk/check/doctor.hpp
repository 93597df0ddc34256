#pragma once

#include "minictk/check/build_folder.hpp"
#include "minictk/check/check.hpp"
#include "minictk/host/host_compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

Check check_driver(const std::optional<host::Driver>& driver, const cuda::Version& cuda,
                   const cuda::ReleaseNeeds& needs);

// Why a build with this toolkit would fail. `variables` are the user's variables as they are, and
// `activate` is the command that a fix tells the user to run.
Checks diagnose(const Setup& setup, const os::Variables& variables, const std::string& activate);
// As much as can be said with no tree.
Checks diagnose_unfetched(const cuda::Tree& tree, const std::optional<host::Driver>& driver,
                          const cuda::ReleaseNeeds& needs);
// A failure if the toolkit that these variables name is gone.
std::optional<Check> check_active_toolkit(const os::Variables& variables);

}  // namespace minictk::check
