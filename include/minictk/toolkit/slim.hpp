#pragma once

#include <string>

#include "minictk/base/member.hpp"

// --slim leaves out the .alt twins, and the static libraries that have a shared twin.
namespace minictk::toolkit {

// Decides from the name alone, while the rest of the archive is still unseen.
bool is_probably_spare(const std::string& path);
// Decides from an archive's whole listing, and so alike for a full entry and a slim one.
Members without_spares(const Members& members);
// False if a guess left out something that a slim toolkit needs.
bool has_all_but_spares(const Members& members);

}  // namespace minictk::toolkit
