#pragma once

#include <optional>

#include "minictk/select/context.hpp"
#include "minictk/toolkit/toolkit.hpp"

// --prefix serves as it is, and must have whatever else is named. Only `fetch` changes it to that.
namespace minictk::select {

// Nothing without --prefix, or if that holds no whole toolkit.
std::optional<toolkit::Toolkit> open_named_prefix(Context& context);
void warn_if_the_project_differs(Context& context, const toolkit::Toolkit& toolkit);

// Calls `use` with what --prefix holds or was about to, and otherwise as `with_requested_tree`
// does.
void with_prefix_or_request(Context& context, const std::function<void(const cuda::Tree&)>& use);

}  // namespace minictk::select
