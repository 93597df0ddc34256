#pragma once

#include "minictk/cuda/advice.hpp"
#include "minictk/detect/detect.hpp"
#include "minictk/select/decide.hpp"

namespace minictk::select {

// What would fail a build beside the toolkit, though the toolkit itself is sound.

// Where the build asks for this machine's GPU. The caller knows that there is none.
cuda::Findings find_native_architectures(const Decision& decision);

// What --for has asked of a component, and the release that was taken does not have.
cuda::Findings find_missing_sonames(const Decision& decision, const Path& root);

// Nothing unless a toolkit's wheels have moved or changed since it was made.
std::optional<cuda::Finding> find_changed_wheels(const cuda::Tree& tree);
// Nothing if the tree compiles for every architecture that the build asks for.
std::optional<cuda::Finding> find_unmet_architecture(const Decision& decision,
                                                     const cuda::Tree& tree);
// Throws if that is one of --arch.
void require_named_architectures(const Decision& decision, const cuda::Tree& tree);

}  // namespace minictk::select
