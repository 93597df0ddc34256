#pragma once

#include <functional>
#include <vector>

#include "minictk/select/context.hpp"

namespace minictk::select {

// Gets the decision with a single source.
using Attempt = std::function<void(const Decision&)>;

// Makes the attempt with each source that may serve, until one does, and has the cache remember
// which. `is_cached` says whether the cache holds a source's answer already.
void with_a_source(Context& context, const Decision& decision,
                   const std::vector<cuda::Platform>& platforms, const Attempt& attempt,
                   const std::function<bool(const Decision&)>& is_cached = {});
// The same for a look at what is on offer, which binds no later request.
void with_a_source_to_list(Context& context, const Decision& decision, const Attempt& attempt);

}  // namespace minictk::select
