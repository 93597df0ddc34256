#pragma once

#include "minictk/base/text.hpp"

namespace minictk::archive {

// The decoders in use, with their versions.
Strings library_versions();

}  // namespace minictk::archive
