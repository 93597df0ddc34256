#include "minictk/select/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/stated_versions.hpp"
#include "minictk/select/cached.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/torch.hpp"
#include "minictk/source/miss.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using cuda::Platform;
using cuda::Selection;
using AskManifests = std::function<Selection(const cuda::Request&, const Selection* pins)>;
using Resolve = std::function<Selections()>;

std::string why_stale(const Facts& facts, const Platform& platform) {
  const auto* pins = facts.lock ? facts.lock->find(platform) : nullptr;
  if (pins == nullptr)
    return fmt::format("{} has nothing for {}", os::native(facts.lock_path), platform.name);
  return os::native(facts.lock_path) + " no longer fits the request: it pins " +
         pins->description();
}

// If no release that the architectures need can be had, the one that was asked for is still worth
// more than that error: the user then hears which architecture it lacks.
Selection ask_narrow_then_wide(Context& context, const ToResolve& open, const AskManifests& ask) {
  const auto* pins = open.pins ? &*open.pins : nullptr;
  try {
    return ask(open.request, pins);
  } catch (const Error& error) {
    const bool is_not_there =
        error.kind() == ErrorKind::request ||
        (error.kind() == ErrorKind::unavailable && context.settings().offline);
    if (!open.wider_release || !is_not_there) throw;
    context.progress().detail(error.what());
    auto request = open.request;
    request.cuda = *open.wider_release;
    return ask(request, pins);
  }
}

// Nothing if the lock is stale.
std::optional<Selection> carry_out(Context& context, Choice choice, const AskManifests& ask) {
  if (auto* selection = std::get_if<Selection>(&choice)) return std::move(*selection);
  const auto* open = std::get_if<ToResolve>(&choice);
  if (open == nullptr) return std::nullopt;
  context.tell(open->remarks);
  auto selection = ask_narrow_then_wide(context, *open, ask);
  context.tell(remarks_on_gaps(selection, open->request));
  return selection;
}

// So removing a component needs no manifest.
std::optional<Selection> among_pins(const cuda::Request& request, const Selection* pins) {
  return pins != nullptr ? cuda::resolve_within(request, *pins) : std::nullopt;
}

Selection resolve_for(Context& context, const Decision& decision, const Platform& platform,
                      const AskManifests& ask) {
  std::optional<Selection> selection;
  try {
    selection = carry_out(context, choose(decision, platform), ask);
  } catch (const Error& error) {
    throw decision.facts.file.located(error);
  }
  if (!selection) {
    throw Error(ErrorKind::request, why_stale(decision.facts, platform),
                fmt::format("update it with `minictk lock --platform {}{}`", platform.name,
                            source_option(decision.source)));
  }
  require_named_architectures(decision, *selection);
  if (const auto unmet = find_unmet_architecture(decision, *selection))
    context.tell({{Remark::Level::warning, unmet->advice.text()}});
  for (const auto& unmet : cuda::versions_unmet(decision.asked.names(), *selection))
    context.progress().warn(unmet);
  return std::move(*selection);
}

Selection extended(const Selection& selection, const Selection& present, const Decision& decision) {
  if (source::site_of(present) && !decision.spec.means_torch() &&
      selection.is_same_release_as(present))
    throw Error(ErrorKind::request,
                "--extend cannot keep torch's wheels in a toolkit of a named release",
                "give --cuda torch, or leave out --extend and name every component");
  return selection.extended_by(present);
}

Selections by_fresh_manifests(Context& context, const Selections& missed, const Resolve& resolve) {
  if (context.settings().locked) return missed;
  for (const auto& selection : missed) context.catalog_for(selection).read_again(selection);
  auto corrected = resolve();
  if (corrected != missed)
    context.progress().warn("the manifest has changed since it was read; trying the new one");
  return corrected;
}

// NVIDIA lists one path under two CUDA majors, and the archive there can be only one of them.
Selections by_older_release(Context& context, const Selections& missed, const Sha256& archive,
                            const Resolve& resolve) {
  if (!context.catalog_for(missed.front()).rule_out(missed, archive)) return missed;
  try {
    return resolve();
  } catch (const Error&) {
    return missed;
  }
}

void try_until_no_miss(Context& context, const Resolve& resolve,
                       const std::function<void(const Selections&)>& use) {
  auto selections = resolve();
  for (bool is_first_try = true;; is_first_try = false) {
    const auto miss = source::miss_in([&] { use(selections); });
    if (!miss) return;
    auto next = is_first_try ? by_fresh_manifests(context, selections, resolve) : selections;
    if (next == selections && miss->archive)
      next = by_older_release(context, selections, *miss->archive, resolve);
    if (next == selections) throw Error(miss->error);
    selections = std::move(next);
  }
}

}  // namespace

Selection with_subset_digests(Selection selection, const Decision& decision) {
  const auto& lock = decision.facts.lock;
  return lock ? lock->with_subset_digests(std::move(selection)) : selection;
}

void warn_of_missing_lock(Context& context, const Decision& decision) {
  if (!decision.facts.settings.lock_file.empty() && !decision.facts.lock)
    context.progress().warn("there is no " + os::native(decision.facts.lock_path) +
                            ", so nothing is pinned");
}

void warn_of_changed_wheels(Context& context, const Selection& selection) {
  if (const auto finding = find_changed_wheels(selection))
    context.tell({{Remark::Level::warning, finding->advice.text()}});
}

Selection resolve(Context& context, const Decision& decision) {
  const auto& facts = decision.facts;
  warn_of_missing_lock(context, decision);
  if (const auto prefix = context.prefix(); prefix && decision.spec.cuda.empty())
    throw Error(ErrorKind::request,
                os::native(*prefix) + " holds no toolkit, and no CUDA release was named",
                "check the path, or pass --cuda 12.9");

  if (facts.prefix && decision.asked.cuda.empty()) warn_of_changed_wheels(context, *facts.prefix);

  const auto wheels = wheels_that_serve(decision);
  const auto ask = [&](cuda::Request request, const Selection* pins) {
    if (decision.spec.means_torch()) request = source::without_wheels(std::move(request), wheels);
    auto answer = among_pins(request, pins);
    if (!answer) answer = select_cached_first(context, request, pins);
    if (facts.lock)
      context.progress().warn(why_stale(facts, request.platform) + "; `minictk lock` updates it");
    return std::move(*answer);
  };
  auto selection = resolve_for(context, decision, decision.platform, ask);
  if (facts.settings.extend && facts.prefix)
    selection = extended(selection, *facts.prefix, decision);
  selection = with_subset_digests(std::move(selection), decision);
  if (!decision.spec.means_torch()) return selection;
  return with_wheels(std::move(selection), wheels, decision);
}

Selections resolve_each(Context& context, Decision decision, std::vector<Platform> platforms) {
  decision.subset = Subset::all;
  // The first sets the release, and only this machine's is bound by its GPU.
  std::ranges::stable_partition(platforms,
                                [&](const Platform& one) { return one == decision.facts.machine; });
  Selections selections;
  const auto ask = [&](cuda::Request request, const Selection* pins) {
    if (!selections.empty() && request.cuda.accepts(selections.front().cuda))
      request.cuda = {selections.front().cuda};
    if (auto answer = among_pins(request, pins)) return std::move(*answer);
    return context.catalog_for(request).select(request, pins);
  };
  for (const auto& platform : platforms)
    selections.push_back(
        with_subset_digests(resolve_for(context, decision, platform, ask), decision));
  return selections;
}

void with_resolved(Context& context, const std::function<void(const Selection&)>& use) {
  try_until_no_miss(
      context, [&] { return Selections{resolve(context, context.decision())}; },
      [&](const Selections& one) { use(one.front()); });
}

void with_each_resolved(Context& context, const std::function<void(const Selections&)>& use) {
  const auto& decision = context.decision();
  warn_of_missing_lock(context, decision);
  try_until_no_miss(
      context, [&] { return resolve_each(context, decision, decision.platforms); }, use);
}

}  // namespace minictk::select
