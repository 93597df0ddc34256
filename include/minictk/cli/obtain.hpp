#pragma once

#include "minictk/cli/invocation.hpp"

namespace minictk::cli {

// The toolkit at --prefix, if there is one. Throws if it does not hold what was asked for.
std::optional<toolkit::Toolkit> open_prefix(const Invocation& invocation);
// These fetch no archive. The toolkit that is asked for, else the active one, as it is.
std::optional<toolkit::Toolkit> find_present(const Invocation& invocation);
std::optional<toolkit::Toolkit> find_active(const Invocation& invocation);
// The one that the user most likely builds with, for remarks on what is there already.
std::optional<toolkit::Toolkit> find_in_use(const Invocation& invocation);

// For commands that use a toolkit: fetches if needed, but never changes a --prefix that is whole.
toolkit::Toolkit obtain(const Invocation& invocation);

}  // namespace minictk::cli
