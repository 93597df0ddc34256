#pragma once

#include <map>

#include "minictk/select/context.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// Brings real libraries into an on-demand toolkit.

// Those that are to come with `tree`, before any program loads them. None for any other toolkit.
cuda::Trees libraries_for(Context& context, const cuda::Tree& tree);

// What the hook and the build tools' scripts read, besides the root. `watched` are stems.
std::map<std::string, std::string> variables_for_hook(const Context& context,
                                                      const cuda::Version& release,
                                                      const Strings& watched);

// For the hook: has the library of that file name arrive, unless another is to be loaded. Throws an
// error of one line if it cannot be had.
void supply_library(Context& context, const Path& root, const cuda::Version& release,
                    const std::string& name);

// CMake writes the root into a program, which then starts with no exports and so with no hook. On a
// machine that can run it, its libraries must therefore be there when the command has ended.
bool must_look_after_command(Context& context, const toolkit::Toolkit& toolkit);
// Only warns of a failure.
void supply_built_programs(Context& context, const toolkit::Toolkit& toolkit);

}  // namespace minictk::select
