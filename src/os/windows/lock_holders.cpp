#include "minictk/os/lock.hpp"

namespace minictk::os {

// Windows does not say who has locked a file.
std::vector<LockHolder> find_lock_holders(const Path& /*path*/) { return {}; }

}  // namespace minictk::os
