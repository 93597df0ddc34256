#pragma once

#include "minictk/check/check.hpp"
#include "minictk/check/host_compiler.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

cuda::Platform this_platform();

// Builds the programs of kernels/ with this toolkit and no other in reach, and runs what this
// machine can.
Checks self_test(const toolkit::Toolkit& toolkit, const HostCompiler& host,
                 const os::Variables& variables);

}  // namespace minictk::check
