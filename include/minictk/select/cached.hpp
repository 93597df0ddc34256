#pragma once

#include "minictk/select/context.hpp"

namespace minictk::select {

// As `Catalog::select`, for a toolkit that is to be used. What the cache holds already is the
// answer, wherever it came from, so a toolkit stays the same one when its mirror is gone.
cuda::Tree select_cached_first(Context& context, const cuda::Request& request,
                               const cuda::Tree* pins);

// Whether that would ask nobody. Of any but the first source, only a restored bundle counts: what
// was fetched from it by name says nothing of a request that names none.
bool is_cached(Context& context, const cuda::Request& request);

}  // namespace minictk::select
