#include "minictk/select/supply.hpp"

#include <fmt/format.h>

#include "minictk/select/carried.hpp"
#include "minictk/select/on_demand.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {

void supply(const std::string& name, const os::Variables& variables, Progress& progress) {
  const auto root = variables.get(toolkit::active_root);
  // Another process may be adding a library just now.
  const auto toolkit = root.empty() ? std::nullopt : toolkit::Toolkit::intended(os::absolute(root));
  if (!toolkit)
    throw Error(ErrorKind::request, fmt::format("minictk cannot fetch {}: no toolkit is active, or "
                                                "it is gone; start the command with `minictk run`",
                                                in_quotes(name)));
  const auto [settings, carried] = read_carried(variables);
  Context context(settings, carried, progress);
  supply_library(context, *toolkit, name);
}

}  // namespace minictk::select
