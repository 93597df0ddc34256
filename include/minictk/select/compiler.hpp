#pragma once

#include <optional>

#include "minictk/host/host_compiler.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/select/context.hpp"

namespace minictk::select {

// The host compiler of a toolkit: the machine's, or GCC from conda-forge.

struct ChosenCompiler {
  host::HostCompiler host = {};
  cuda::Findings findings = {};
  // Of a fetched one. It is marked as in use.
  std::optional<toolkit::Toolkit> fetched = {};
  install::Downloads downloads = {};
};

ChosenCompiler choose_compiler(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose);
// What that would download for `fetch`; nothing if it takes the machine's. `root` need not exist.
std::optional<install::Forecast> forecast_compiler(Context& context, const cuda::Tree& toolkit,
                                                   const Path& root);
// What a lock or a bundle holds beside this toolkit; nothing unless gcc is named.
cuda::Trees named_tools(Context& context, const Decision& decision, const cuda::Tree& toolkit);

}  // namespace minictk::select
