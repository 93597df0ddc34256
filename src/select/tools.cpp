#include "minictk/select/tools.hpp"

#include <algorithm>

#include "minictk/select/compiler.hpp"
#include "minictk/select/newer_driver.hpp"

namespace minictk::select {

Environment with_tools(Context& context, const toolkit::Toolkit& toolkit, Purpose purpose) {
  auto environment = with_compiler(context, toolkit, purpose);
  add_newer_driver(context, environment, purpose);
  return environment;
}

std::vector<install::Forecast> forecast_tools(Context& context, const cuda::Tree& toolkit,
                                              const Path& root) {
  auto forecasts = forecast_compiler(context, toolkit, root);
  std::ranges::move(forecast_newer_driver(context, toolkit), std::back_inserter(forecasts));
  return forecasts;
}

cuda::Trees named_tools(Context& context, const Decision& decision, const cuda::Tree& toolkit) {
  auto trees = named_compiler(context, decision, toolkit);
  if (auto driver = named_newer_driver(context, decision, toolkit))
    trees.push_back(std::move(*driver));
  return trees;
}

}  // namespace minictk::select
