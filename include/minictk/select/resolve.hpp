#pragma once

#include <functional>

#include "minictk/select/context.hpp"

// From a decision to the archives that it means. Manifests are read only where `choose` leaves that
// open.
namespace minictk::select {

using cuda::Trees;

// For a toolkit that is to be used.
cuda::Tree resolve(Context& context, const Decision& decision);
// As a lock has them: whole, all of one release, and from these mirrors' own manifests.
Trees resolve_each(Context& context, Decision decision, std::vector<cuda::Platform> platforms);

// These call `use` with the answer of one of those. If an archive is not as its manifest says, they
// read that again once, since NVIDIA has corrected a manifest in place.
void with_resolved(Context& context, const std::function<void(const cuda::Tree&)>& use);
void with_each_resolved(Context& context, const std::function<void(const Trees&)>& use);

// With what the lock pins of its files.
cuda::Tree with_subset_digests(cuda::Tree tree, const Decision& decision);
void warn_of_missing_lock(Context& context, const Decision& decision);
// For a toolkit that was not resolved just now.
void warn_of_changed_wheels(Context& context, const cuda::Tree& tree);

}  // namespace minictk::select
