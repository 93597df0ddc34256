#pragma once

#include <optional>

#include "minictk/host/host_compiler.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"

namespace minictk::select {

// The host compiler of a toolkit: the machine's, or GCC from conda-forge.

Environment with_compiler(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose);
// What that would download for `fetch`. `root` need not exist.
std::vector<install::Forecast> forecast_compiler(Context& context, const cuda::Tree& toolkit,
                                                 const Path& root);
// What a lock or a bundle holds beside this toolkit; nothing unless gcc is named.
cuda::Trees named_compiler(Context& context, const Decision& decision, const cuda::Tree& toolkit);

}  // namespace minictk::select
