#pragma once

#include <functional>

#include "minictk/select/context.hpp"

// From a decision to the archives that it means. Manifests are read only where `choose` leaves that
// open.
namespace minictk::select {

using cuda::Trees;

// For a toolkit that is to be used.
cuda::Tree requested_tree(Context& context, const Decision& decision);
// As a lock has them: whole, all of one release and source, and from these mirrors' own manifests.
Trees trees_to_pin(Context& context, const Decision& decision,
                   const std::vector<cuda::Platform>& platforms);

// These call `use` with the answer of one of those, and again if it fails in a way that another
// answer may mend. That is the next source's if this one is out of reach, or that of a manifest
// read anew, since NVIDIA has corrected one in place.
void with_requested_tree(Context& context, const Decision& decision,
                         const std::function<void(const cuda::Tree&)>& use);
void with_trees_to_pin(Context& context, const Decision& decision,
                       const std::vector<cuda::Platform>& platforms,
                       const std::function<void(const Trees&)>& use);

// With what the lock pins of its files.
cuda::Tree with_subset_digests(cuda::Tree tree, const Decision& decision);
void require_named_lock(const Decision& decision);
// For a toolkit that was not resolved just now.
void warn_of_changed_wheels(Context& context, const cuda::Tree& tree);

}  // namespace minictk::select
