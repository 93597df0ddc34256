#pragma once

#include "minictk/install/place.hpp"
#include "minictk/toolkit/plan.hpp"

// What minictk has put into a prefix, beyond what its receipt lists.
//
// `diff` takes a file for minictk's, and dates its successor now, only if it has a record of it. So
// before a change these are added to the journal, whose records count as the receipt's do:
//
// - A file that has left the prefix, if another comes back under its name. make would otherwise see
//   that one's old date, and keep what it built from the first.
// - The same for a project's prefix that was deleted, whose last receipt the cache keeps.
// - The files that a copy such as `scp -r` has made in place of the tree's links.
namespace minictk::install {

// The caller holds the prefix's lock.
void recall_history(const Place& place, const toolkit::TreePlan& plan, const store::Cache& cache);
// Once the tree is as planned.
void extend_history(const Place& place, const store::Cache& cache);

// The name under which the cache keeps a fact of this prefix.
std::string prefix_memo(const Path& prefix, std::string_view subject);

}  // namespace minictk::install
