#pragma once

#include "minictk/select/context.hpp"
#include "minictk/toolkit/toolkit.hpp"

// A project may have been cloned a moment ago, so minictk's own checks load and run nothing of it.
namespace minictk::check {

// Those entries of the search paths lead into whatever folder the user is in.
os::Variables without_relative_entries(os::Variables variables);
// Keeps on the loader's path only the folders that `users_own` has there, and those within `roots`.
os::Variables without_projects_libraries(os::Variables exported, const os::Variables& users_own,
                                         const std::vector<Path>& roots);

// Why nothing of this toolkit may be run; empty if it may.
std::string doubt_about_files(select::Context& context, const toolkit::Toolkit& toolkit);
// The same for what is built with its headers.
std::string doubt_about_wheels(select::Context& context, const cuda::Tree& tree);

}  // namespace minictk::check
