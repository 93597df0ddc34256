#pragma once

#include "minictk/select/context.hpp"
#include "minictk/select/meant.hpp"

namespace minictk::select {

// The last `run` is that of this folder, or of the nearest above it.
InUse find_in_use(const os::Variables& variables, const store::Cache& cache);
// For the current folder, and for the project's top if --detect has started there.
void remember_run(const toolkit::Toolkit& toolkit, const Decision& decision,
                  const store::Cache& cache);

}  // namespace minictk::select
