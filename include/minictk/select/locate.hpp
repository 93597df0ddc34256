#pragma once

#include <optional>

#include "minictk/select/context.hpp"
#include "minictk/select/meant.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

struct Located {
  // Its root is empty if it is not assembled, and with `mention` its tree may then be too.
  toolkit::Toolkit toolkit;
  // The last `run` here has used it, and this shell has no toolkit active.
  bool is_used_through_run = false;

  bool is_there() const { return !toolkit.root.text().empty(); }
};

// The toolkit that a command works on, as meant.hpp chooses it. It is marked as in use, unless it
// is only mentioned or described.
//
// `fetch`, `key`, `pack` and `lock` do not ask which toolkit is there. They ask requested.hpp which
// one should be.
Located locate(Context& context, Intent intent);

}  // namespace minictk::select
