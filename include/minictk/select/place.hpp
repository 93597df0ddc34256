#pragma once

#include <optional>

#include "minictk/install/place.hpp"
#include "minictk/select/context.hpp"

namespace minictk::select {

// Where the requested toolkit is to lie: in --prefix, the project's prefix or the cache.
install::Place find_place(Context& context);
// What the project file names, whether or not it is used.
std::optional<install::Place> project_place(Context& context);

}  // namespace minictk::select
