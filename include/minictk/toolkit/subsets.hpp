#pragma once

#include <string>

#include "minictk/base/member.hpp"
#include "minictk/base/subset.hpp"

// Which files each subset keeps. Slim leaves out the .alt twins, and the static libraries that have
// a shared twin.
namespace minictk::toolkit {

// Decides from the name alone, while the rest of the archive is still unseen.
bool is_probably_outside(Subset subset, const std::string& path);
// Decides from all of an archive's members, and so alike for any entry that holds the subset.
Members members_within(Subset subset, const Members& members);
// False if a guess left out something that the subset needs.
bool has_all_of(Subset subset, const Members& members);

}  // namespace minictk::toolkit
