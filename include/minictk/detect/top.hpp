#pragma once

#include "minictk/base/path.hpp"

namespace minictk::detect {

// The top of the project that `start` lies in. It is the nearest folder upwards that can be built
// by itself, or else the top of the repository. With neither, it is `start`.
//
// The home folder is never taken for a project's top, though it may be a repository.
Path find_top(const Path& start, const Path& home);

}  // namespace minictk::detect
