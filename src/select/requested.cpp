#include "minictk/select/requested.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/availability.hpp"
#include "minictk/select/cached.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/fallback.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/gaps.hpp"
#include "minictk/source/miss.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using cuda::Platform;
using cuda::Tree;
using AskManifests = std::function<Tree(const cuda::Request&, const Tree* pins)>;
using Resolve = std::function<Trees()>;

std::string why_stale(const Facts& facts, const Platform& platform) {
  const auto* pins = facts.lock ? facts.lock->find(platform) : nullptr;
  if (pins == nullptr)
    return fmt::format("{} has nothing for {}", os::native(facts.lock_path), platform.name);
  return os::native(facts.lock_path) + " no longer fits the request: it pins " +
         pins->description();
}

// If no release that the build needs can be had, the nearest is still worth more than that error:
// the user then hears which architecture it lacks.
Tree ask_narrow_then_wide(Context& context, const ToResolve& open, const AskManifests& ask) {
  auto request = open.request;
  for (auto wider = open.wider_releases.begin();; request.cuda = *wider++) {
    try {
      return ask(request, open.pins ? &*open.pins : nullptr);
    } catch (const Error& error) {
      const bool is_not_there =
          error.kind() == ErrorKind::request ||
          (error.kind() == ErrorKind::unavailable && context.settings().offline);
      if (wider == open.wider_releases.end() || !is_not_there) throw;
      context.progress().detail(error.what());
    }
  }
}

// Nothing if the lock is stale.
std::optional<Tree> carry_out(Context& context, const Decision& decision, Choice choice,
                              const AskManifests& ask) {
  if (auto* tree = std::get_if<Tree>(&choice)) {
    refuse_if_unmet(decision, *tree);
    return std::move(*tree);
  }
  const auto* open = std::get_if<ToResolve>(&choice);
  if (open == nullptr) return std::nullopt;
  context.tell(open->remarks);
  auto tree = ask_narrow_then_wide(context, *open, ask);
  // Before it is said that minictk goes on.
  refuse_if_unmet(decision, tree);
  context.tell(remarks_on_gaps(tree, open->request));
  return tree;
}

// So removing a component needs no manifest.
std::optional<Tree> among_pins(const cuda::Request& request, const Tree* pins) {
  return pins != nullptr ? cuda::resolve_within(request, *pins) : std::nullopt;
}

Tree answer_for(Context& context, const Decision& decision, const Platform& platform,
                const Wheels& wheels, const AskManifests& ask) {
  std::optional<Tree> tree;
  try {
    const auto ask_for_all = [&](const cuda::Request& request, const Tree* pins) {
      auto answer = ask(request, pins);
      const auto gaps = decision.refuses_gaps ? cuda::gaps_in(answer) : Strings();
      if (!gaps.empty()) throw Incomplete("it lacks " + join(gaps, ", "));
      return answer;
    };
    tree = carry_out(context, decision, choose(decision, platform, wheels), ask_for_all);
  } catch (const Incomplete&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::request) throw;
    throw decision.facts.file.located(error);
  }
  if (!tree) {
    throw Error(ErrorKind::request, why_stale(decision.facts, platform),
                fmt::format("update it with `minictk lock --platform {}{}`", platform.name,
                            source_option(decision.source())));
  }
  require_named_architectures(decision, *tree);
  if (const auto unmet = find_unmet_architecture(decision, *tree))
    context.tell({{Remark::Level::warning, unmet->advice.text()}});
  return std::move(*tree);
}

Wheels wheels_beside(const Decision& decision) {
  if (!decision.spec.means_torch()) return std::nullopt;
  const auto& torch = decision.facts.found.torch;
  if (os::is_windows || !torch || !torch->cuda) return std::vector<cuda::Artifact>();
  return source::wheel_artifacts(torch->site, *torch->cuda);
}

Trees by_fresh_manifests(Context& context, const Trees& missed, const Resolve& resolve) {
  if (context.settings().locked) return missed;
  for (const auto& tree : missed) context.sources().catalog_for(tree).read_again(tree);
  auto corrected = resolve();
  if (corrected != missed)
    context.progress().warn("the manifest has changed since it was read; trying the new one");
  return corrected;
}

// NVIDIA lists one path under two CUDA majors, and the archive there can be only one of them.
Trees by_older_release(Context& context, const Trees& missed, const Sha256& archive,
                       const Resolve& resolve) {
  if (!context.sources().catalog_for(missed.front()).rule_out(missed, archive)) return missed;
  try {
    return resolve();
  } catch (const Error&) {
    return missed;
  }
}

void try_until_no_miss(Context& context, const Resolve& resolve,
                       const std::function<void(const Trees&)>& use) {
  auto trees = resolve();
  for (bool is_first_try = true;; is_first_try = false) {
    const auto miss = source::miss_in([&] { use(trees); });
    if (!miss) return;
    auto next = is_first_try ? by_fresh_manifests(context, trees, resolve) : trees;
    if (next == trees && miss->archive)
      next = by_older_release(context, trees, *miss->archive, resolve);
    if (next == trees) std::rethrow_exception(miss->error);
    trees = std::move(next);
  }
}

Tree tree_to_use(Context& context, const Decision& decision, const Wheels& wheels) {
  const auto& facts = decision.facts;
  const auto ask = [&](const cuda::Request& request, const Tree* pins) {
    auto answer = among_pins(request, pins);
    if (!answer) answer = select_cached_first(context, request, pins);
    if (facts.lock)
      context.progress().warn(why_stale(facts, request.platform) + "; `minictk lock` updates it");
    return std::move(*answer);
  };
  auto tree = answer_for(context, decision, decision.platform, wheels, ask);
  if (facts.settings.extend) tree = extended(tree, decision, wheels);
  return with_subset_digests(std::move(tree), decision);
}

Trees whole_trees(Context& context, Decision decision, std::vector<Platform> platforms) {
  decision.subset = Subset::all;
  // The first sets the release, and only this machine's is bound by its GPU.
  std::ranges::stable_partition(platforms,
                                [&](const Platform& one) { return one == decision.facts.machine; });
  Trees trees;
  const auto ask = [&](cuda::Request request, const Tree* pins) {
    if (!trees.empty() && request.cuda.accepts(trees.front().version))
      request.cuda = {trees.front().version};
    if (auto answer = among_pins(request, pins)) return std::move(*answer);
    return context.sources().catalog_for(request).select(request, pins);
  };
  for (const auto& platform : platforms) {
    trees.push_back(
        with_subset_digests(answer_for(context, decision, platform, {}, ask), decision));
    refuse_hole(decision, trees.back());
  }
  return trees;
}

bool needs_no_asking(Context& context, const Decision& decision, const Wheels& wheels) {
  try {
    const auto choice = choose(decision, decision.platform, wheels);
    const auto* open = std::get_if<ToResolve>(&choice);
    return open == nullptr || is_cached(context, open->request);
  } catch (const Error&) {
    // No source mends a request that is wrong, and the attempt says what is.
    return true;
  }
}

}  // namespace

Tree with_subset_digests(Tree tree, const Decision& decision) {
  const auto& lock = decision.facts.lock;
  return lock ? lock->with_subset_digests(std::move(tree)) : tree;
}

void require_named_lock(const Decision& decision) {
  if (!decision.facts.settings.lock_file.empty() && !decision.facts.lock)
    throw Error(ErrorKind::request, "there is no " + os::native(decision.facts.lock_path),
                "check the path after --lock-file, or write it with `minictk lock`");
}

void warn_of_changed_wheels(Context& context, const Tree& tree) {
  if (const auto finding = find_changed_wheels(tree))
    context.tell({{Remark::Level::warning, finding->advice.text()}});
}

void with_requested_tree(Context& context, const Decision& decision,
                         const std::function<void(const Tree&)>& use) {
  const auto& facts = decision.facts;
  require_named_lock(decision);
  if (const auto prefix = context.prefix(); prefix && !decision.spec.cuda)
    throw Error(ErrorKind::request,
                os::native(*prefix) + " holds no toolkit, and no CUDA release was named",
                "check the path, or pass --cuda 12.9");

  if (facts.prefix && !decision.asked.cuda) warn_of_changed_wheels(context, *facts.prefix);

  const auto wheels = wheels_beside(decision);
  const auto attempt = [&](const Decision& narrowed) {
    try_until_no_miss(
        context, [&] { return Trees{tree_to_use(context, narrowed, wheels)}; },
        [&](const Trees& one) { use(one.front()); });
  };
  const auto is_known = [&](const Decision& narrowed) {
    return needs_no_asking(context, narrowed, wheels);
  };
  // A complete toolkit serves in place of one on demand, if it was restored or nothing can be had.
  const auto use_complete = [&](bool only_from_bundles) {
    const auto complete = decision.is_on_demand
                              ? find_complete_toolkit(context, decision, only_from_bundles)
                              : std::nullopt;
    if (complete) use(*complete);
    return complete.has_value();
  };
  try {
    if (!use_complete(true))
      with_a_source(context, decision, {decision.platform}, attempt, is_known);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unavailable || !use_complete(false)) throw;
  }
}

void with_trees_to_pin(Context& context, const Decision& decision,
                       const std::vector<Platform>& platforms,
                       const std::function<void(const Trees&)>& use) {
  const auto attempt = [&](const Decision& narrowed) {
    try_until_no_miss(context, [&] { return whole_trees(context, narrowed, platforms); }, use);
  };
  with_a_source(context, decision, platforms, attempt, [&](const Decision& narrowed) {
    return needs_no_asking(context, narrowed, wheels_beside(decision));
  });
}

Tree requested_tree(Context& context, const Decision& decision) {
  Tree found;
  with_requested_tree(context, decision, [&](const Tree& tree) { found = tree; });
  return found;
}

Trees trees_to_pin(Context& context, const Decision& decision,
                   const std::vector<Platform>& platforms) {
  Trees found;
  with_trees_to_pin(context, decision, platforms, [&](const Trees& trees) { found = trees; });
  return found;
}

}  // namespace minictk::select
