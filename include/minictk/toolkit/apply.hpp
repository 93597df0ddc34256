#pragma once

#include "minictk/base/progress.hpp"
#include "minictk/toolkit/diff.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::toolkit {

// Makes `toolkit.root` hold the plan, as one transaction. The caller holds the root's lock.
//
// 1. New files are written under .minictk/. A failure here, such as a full disk, changes nothing.
// 2. The next stamp is written, the stamp is removed, and a journal lists the new files. From now
//    on nobody accepts the tree, and the next run knows what it is to become and what is minictk's.
// 3. Files leave, and arrive by rename.
// 4. The journal becomes the receipt, and the next stamp the stamp.
//
// In a prefix each step is synced before the next. Swapping the whole folder was rejected: a prefix
// may be a mount point, or hold the user's files.
void apply(const Toolkit& toolkit, const TreePlan& plan, Policy policy, unsigned threads,
           Progress& progress);

// Removes what killed runs had staged. The caller holds the root's lock.
void sweep_staging(const Path& root);

}  // namespace minictk::toolkit
