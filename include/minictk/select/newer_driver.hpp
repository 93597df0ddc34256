#pragma once

#include "minictk/install/installer.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/environment.hpp"

namespace minictk::select {

// NVIDIA's forward-compatibility package, for a toolkit or a torch that is newer than the driver.

// Adds it to the tools if it is named or needed, and to the exports only where it works.
void add_newer_driver(Context& context, Environment& environment, Purpose purpose);

// What that would download for `fetch`.
std::vector<install::Forecast> forecast_newer_driver(Context& context, const cuda::Tree& toolkit);

// For a lock or a bundle; nothing unless `compat` is named.
std::optional<cuda::Tree> named_newer_driver(Context& context, const Decision& decision,
                                             const cuda::Tree& toolkit);

}  // namespace minictk::select
