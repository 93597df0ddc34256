#pragma once

#include "minictk/cli/invocation.hpp"

namespace minictk::cli {

// The toolkit at --prefix, if there is one. Throws if it does not hold what was asked for.
std::optional<toolkit::Toolkit> open_prefix(const Invocation& invocation);
// For commands that use a toolkit: fetches if needed, but never changes a prefix that is whole.
toolkit::Toolkit obtain(const Invocation& invocation);

}  // namespace minictk::cli
