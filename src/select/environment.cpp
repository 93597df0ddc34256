#include "minictk/select/environment.hpp"

namespace minictk::select {

Strings titles_of(const std::vector<toolkit::Toolkit>& tools) {
  Strings titles;
  for (const auto& tool : tools) titles.push_back(tool.tree.title());
  return titles;
}

void Environment::keep_across_exec() const {
  for (const auto& lock : cuda.in_use) lock->keep_across_exec();
  for (const auto& tool : tools) {
    for (const auto& lock : tool.in_use) lock->keep_across_exec();
  }
}

}  // namespace minictk::select
