#pragma once

#include <functional>
#include <optional>

#include "minictk/install/installer.hpp"
#include "minictk/select/context.hpp"

// Which toolkit a command works on. There is one rule:
//
// 1. With --prefix, what that folder holds. It must have whatever else is named. Only `fetch`
//    changes it to that.
// 2. Otherwise the decision's tree, in the project's prefix or else in the cache.
// 3. If nothing names a release, a command that only looks takes the active toolkit.
namespace minictk::select {

struct Location {
  cuda::Tree tree;
  // Nothing if it is not assembled yet.
  std::optional<toolkit::Toolkit> toolkit = {};
  // It would take no download, no change to a prefix, and no new folder outside the project.
  bool is_free_to_assemble = false;
};

// Downloads no archive, and changes no tree.
Location locate(Context& context);
// The same, for a remark on what is there already: nothing instead of any error.
std::optional<toolkit::Toolkit> find_present(Context& context);
// The same, but a tree that is free to assemble is made. The toolkit is marked as in use.
Location locate_and_assemble(Context& context);
// Steps 1 and 2, for a command that may download. `use` is called again if a manifest has changed.
void with_located(Context& context, const std::function<void(const cuda::Tree&)>& use);
// Fetches if needed. The toolkit is marked as in use.
toolkit::Toolkit obtain(Context& context);

toolkit::Toolkit::Locks mark_in_use(Context& context, const Path& root);

install::Place find_place(Context& context);
// What the project file names, whether or not it is used.
std::optional<install::Place> project_place(Context& context);

// Step 1: nothing without --prefix, or if that holds no whole toolkit.
std::optional<toolkit::Toolkit> open_named_prefix(Context& context);
// Step 3.
bool means_the_active_toolkit(Context& context);
// For a --prefix that is used in a project.
void warn_if_the_project_differs(Context& context, const toolkit::Toolkit& toolkit);

}  // namespace minictk::select
