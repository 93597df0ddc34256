#pragma once

#include <functional>
#include <vector>

#include "minictk/select/context.hpp"

namespace minictk::select {

// For a decision that `refuses_gaps`. The source is tried again if no other serves.
class Incomplete : public Error {
 public:
  explicit Incomplete(const std::string& message) : Error(ErrorKind::request, message) {}
};

// Gets the decision with a single source.
using Attempt = std::function<void(const Decision&)>;

// Whether the cache can answer for that source, so that nobody need be asked.
using IsCached = std::function<bool(const Decision&)>;

// Makes the attempt with each source that may serve, until one does, and has the cache remember
// which.
void with_a_source(Context& context, const Decision& decision,
                   const std::vector<cuda::Platform>& platforms, const Attempt& attempt,
                   const IsCached& is_cached);
// The same for a look at what is on offer, which binds no later request.
void with_a_source_to_list(Context& context, const Decision& decision, const Attempt& attempt,
                           const IsCached& is_cached);

}  // namespace minictk::select
