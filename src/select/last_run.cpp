#include "minictk/select/last_run.hpp"

#include "minictk/toolkit/environment.hpp"

namespace minictk::select {
namespace {

std::optional<Path> root_of_last_run(const store::Cache& cache) {
  for (auto folder = os::absolute(".");; folder = folder.parent()) {
    if (const auto root = cache.recall(store::Cache::memo_for("runs", folder.text())))
      return Path(*root);
    if (folder == folder.parent()) return std::nullopt;
  }
}

// As after `run --link-only` in a project whose file names no subset.
std::optional<toolkit::Toolkit> other_subset_of_last_run(Context& context,
                                                         const cuda::Tree& wanted) {
  const auto root = root_of_last_run(context.cache());
  auto last = root ? toolkit::Toolkit::open(*root) : std::nullopt;
  if (!last || context.settings().name_a_toolkit()) return std::nullopt;
  const auto& its = last->tree;
  return its.is_same_release_as(wanted) && its.subset != wanted.subset ? last : std::nullopt;
}

Examined as_of_last_run(Context& context, toolkit::Toolkit toolkit) {
  context.progress().note("examining the toolkit of the last `minictk run` here: " +
                          toolkit.tree.summary());
  toolkit.in_use = mark_in_use(context, toolkit.root);
  return {{toolkit.tree, toolkit}, true};
}

}  // namespace

void remember_run(Context& context, const toolkit::Toolkit& toolkit) {
  const auto cache = context.cache();
  // --prefix needs no cache, and this is no reason to make one.
  if (!cache.is_ours()) return;
  const auto here = os::absolute(".");
  for (const auto& folder : {here, context.toolchain_decision().facts.found.top.value_or(here)}) {
    const auto memo = store::Cache::memo_for("runs", folder.text());
    if (cache.recall(memo) != toolkit.root.text()) cache.remember(memo, toolkit.root.text());
  }
}

std::optional<toolkit::Toolkit> toolkit_of_last_run(Context& context) {
  if (!context.variables().get(toolkit::active_root).empty()) return std::nullopt;
  const auto root = root_of_last_run(context.cache());
  return root && means_the_active_toolkit(context) ? toolkit::Toolkit::open(*root) : std::nullopt;
}

Examined locate_for_doctor(Context& context) {
  if (!context.variables().get(toolkit::active_root).empty()) return {locate_and_assemble(context)};
  auto toolkit = toolkit_of_last_run(context);
  if (toolkit) return as_of_last_run(context, std::move(*toolkit));
  auto location = locate_and_assemble(context);
  if (!location.toolkit) toolkit = other_subset_of_last_run(context, location.tree);
  if (toolkit) return as_of_last_run(context, std::move(*toolkit));
  const bool is_that_one =
      location.toolkit && location.toolkit->root == root_of_last_run(context.cache());
  return {std::move(location), is_that_one};
}

toolkit::Toolkit toolkit_to_test(Context& context) {
  const bool is_active = !context.variables().get(toolkit::active_root).empty();
  if (means_the_active_toolkit(context) && (is_active || toolkit_of_last_run(context))) {
    if (auto toolkit = locate_for_doctor(context).location.toolkit) return std::move(*toolkit);
  }
  return obtain(context);
}

}  // namespace minictk::select
