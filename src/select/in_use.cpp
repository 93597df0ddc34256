#include "minictk/select/in_use.hpp"

#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

std::string memo_of_run(const Path& folder) {
  return store::Cache::memo_for("runs", folder.text());
}

std::optional<toolkit::Toolkit> toolkit_of_last_run(const store::Cache& cache) {
  for (auto folder = os::absolute(".");; folder = folder.parent()) {
    if (const auto root = cache.recall(memo_of_run(folder)))
      return toolkit::Toolkit::open(Path(*root));
    if (folder == folder.parent()) return std::nullopt;
  }
}

}  // namespace

InUse find_in_use(const os::Variables& variables, const store::Cache& cache) {
  const auto root = variables.get(toolkit::active_root);
  if (root.empty()) return {.last_run = toolkit_of_last_run(cache)};
  return {.is_any_active = true, .active = toolkit::Toolkit::open(os::absolute(root))};
}

void remember_run(const toolkit::Toolkit& toolkit, const Decision& decision,
                  const store::Cache& cache) {
  // --prefix needs no cache, and this is no reason to make one.
  if (!cache.is_ours()) return;
  const auto here = os::absolute(".");
  for (const auto& folder : {here, decision.facts.found.top.value_or(here)}) {
    if (cache.recall(memo_of_run(folder)) != toolkit.root.text())
      cache.remember(memo_of_run(folder), toolkit.root.text());
  }
}

}  // namespace minictk::select
