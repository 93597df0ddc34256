#pragma once

#include "minictk/select/context.hpp"

namespace minictk::select {

// As `Catalog::select`, for a toolkit that is to be used. What the cache holds already is the
// answer, wherever it came from, so a toolkit stays the same one when its mirror is gone.
cuda::Tree select_cached_first(Context& context, const cuda::Request& request,
                               const cuda::Tree* pins);

// A complete toolkit that the cache holds, and that has all that this on-demand decision has
// detected. The newest, if there are several.
std::optional<cuda::Tree> find_complete_toolkit(Context& context, const Decision& decision,
                                                bool only_from_bundles);

// Whether that would ask nobody. Of any but the first source, only a restored bundle counts: what
// was fetched from it by name says nothing of a request that names none.
bool is_cached(Context& context, const cuda::Request& request);

}  // namespace minictk::select
