#pragma once

#include "minictk/store/receipt.hpp"

// What users and their builds have done to a cached toolkit without minictk.
namespace minictk::install {

// The paths of the files that were added or edited, and of the edits that a repair has set aside.
Strings find_users_files(const Path& root);

}  // namespace minictk::install
