#pragma once

#include "minictk/base/member.hpp"
#include "minictk/base/subset.hpp"
#include "minictk/cuda/tree.hpp"

namespace minictk::toolkit {

// Which files each subset keeps. Slim leaves out the .alt twins, and the static libraries that have
// a shared twin. Link-only keeps what a build reads, and a real library only if it has no stub.
// Run-only keeps the real shared libraries and the licence.
//
// Locks pin a digest of what these rules keep, so a released rule never changes.

// Decides from one member alone, while the rest of the archive is still unseen.
bool is_probably_outside(Subset subset, const Member& member, bool expects_stubs);
// Decides from all of an archive's members, and so alike for any entry that holds the subset. With
// link-only, each name of a library that has a stub becomes a link to that.
Members members_within(Subset subset, const Members& members);
// False if a guess left out something that the subset needs.
bool has_all_of(Subset subset, const Members& members);

// For a file of that component, as a user or an error message names it.
bool is_left_out_by(Subset subset, const std::string& name, const std::string& stem);
// For the plan of a toolkit with stubs, as far as is known before the archive is read.
std::string what_is_kept(const cuda::Tree& tree, const cuda::Artifact& artifact);

bool is_shared_library(const std::string& path);
bool is_link_to_stub(const Member& member);
// Among the members within link-only.
bool has_only_real_libraries(const Members& members);

}  // namespace minictk::toolkit
