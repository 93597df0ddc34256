#pragma once

#include "minictk/detect/detect.hpp"
#include "minictk/os/process.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::select {

// What the command of `run` tells its build tools.

// From its words alone: -DX=ON, X=1, --features a,b and --extra a.
detect::Switches switches_in(const Strings& command);

// With those of its folder's cache.
detect::ConfigureSwitches switches_of(const Build& configure);

// With CMAKE_ARGS, and with what earlier commands have told the CMake folders that this one builds
// in. CMake remembers those, so the configure and the build must get one toolkit.
detect::Given what_is_given(const Strings& command, const os::Variables& variables,
                            const store::Cache& cache);

}  // namespace minictk::select
