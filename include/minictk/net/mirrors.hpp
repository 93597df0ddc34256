#pragma once

#include <functional>
#include <vector>

#include "minictk/base/progress.hpp"
#include "minictk/net/url.hpp"

namespace minictk::net {

// Calls `attempt` with each mirror's address for `path` until one call returns true. If every call
// throws, so does this, with the failure that says most: a fault before a server that is down, and
// that before a missing file.
void try_mirrors(const std::vector<Url>& mirrors, const std::string& path, Progress& progress,
                 const std::function<bool(const Url&)>& attempt);

}  // namespace minictk::net
