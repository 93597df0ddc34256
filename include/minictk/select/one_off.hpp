#pragma once

#include "minictk/select/decide.hpp"

namespace minictk::select {

// Whether flags or variables ask for a toolkit that would replace the project's, and not only add
// to it. Shells, editors and configured builds go on using the project's prefix, so such a toolkit
// lies in the cache. Does no I/O.
bool is_one_off(const Decision& decision);

}  // namespace minictk::select
