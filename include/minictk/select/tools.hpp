#pragma once

#include "minictk/install/installer.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"

namespace minictk::select {

// The trees beside a toolkit: a fetched GCC and a newer driver. The build tools join them
// in activation.hpp, since each comes only when it is called.

Environment with_tools(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose);

// What that would download for `fetch`. `root` need not exist.
std::vector<install::Forecast> forecast_tools(Context& context, const cuda::Tree& toolkit,
                                              const Path& root);

// What a lock or a bundle holds beside this toolkit: those that the request names.
cuda::Trees named_tools(Context& context, const Decision& decision, const cuda::Tree& toolkit);

}  // namespace minictk::select
