#pragma once

#include "minictk/check/check.hpp"
#include "minictk/host/compiler.hpp"
#include "minictk/host/system.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::check {

// Builds the programs of kernels/ with this toolkit and no other in reach, and runs what this
// machine can.
Checks self_test(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
                 const os::Variables& variables);

// The same, but nothing if it has passed before with this compiler, glibc and driver.
Checks self_test_once(const toolkit::Toolkit& toolkit, const host::HostCompiler& host,
                      const std::optional<host::Driver>& driver, const os::Variables& variables,
                      const store::Cache& cache, bool ignore_earlier_pass);

}  // namespace minictk::check
