#pragma once

#include "minictk/os/cancellation.hpp"
#include "minictk/toolkit/plan.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::toolkit {

struct Assembly {
  // Otherwise files that are intact stay as they are.
  bool replace_all = false;
  // In the cache. In a prefix, what no record of ours lists is the user's.
  bool owns_everything = false;
};

// Makes `toolkit.root` hold the plan, and stamps it. The caller holds the root's lock.
//
// Every path that may be written is listed in a journal first, so a run that is killed leaves
// nothing that the next one would take for the user's.
void assemble(const Toolkit& toolkit, const TreePlan& plan, Assembly options,
              const os::Cancellation& cancellation);

// Throws unless `prefix` is absent, empty or made by minictk. Changes nothing.
void refuse_foreign_prefix(const Path& prefix);

}  // namespace minictk::toolkit
