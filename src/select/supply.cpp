#include "minictk/select/supply.hpp"

#include <fmt/format.h>

#include "minictk/select/build_tools.hpp"
#include "minictk/select/carried.hpp"
#include "minictk/select/on_demand.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {

namespace {

std::string supply_tool_or_say_why_not(Context& context, const WantedTool& tool) {
  const auto name = tool.name();
  try {
    return os::native(supply_build_tool(context, tool));
  } catch (const Error& error) {
    throw Error(
        error.kind(),
        fmt::format("this machine has no fitting {}, and minictk cannot fetch one: {}", name,
                    error.what()),
        fmt::format("install it, or run `minictk supply {}` where there is a network", name));
  }
}

}  // namespace

std::string supply(const std::string& name, const Context& caller) {
  const auto& variables = caller.variables();
  auto [settings, carried, release] = read_carried(variables);
  if (settings.cache_dir.empty()) settings = caller.settings();
  settings.offline |= caller.settings().offline;
  const auto tool = WantedTool::parse(name);
  // The script of a build tool names the cache in which it lies.
  if (tool && !caller.settings().cache_dir.empty())
    settings.cache_dir = caller.settings().cache_dir;
  Context context(settings, carried, caller.progress());
  if (tool) return supply_tool_or_say_why_not(context, *tool);

  const auto root = variables.get(toolkit::active_root);
  if (root.empty() || !release)
    throw Error(
        ErrorKind::request,
        fmt::format(
            "minictk cannot fetch {}: no toolkit is active; start the command with `minictk run`",
            in_quotes(name)));
  supply_library(context, os::absolute(root), *release, name);
  return "";
}

}  // namespace minictk::select
