#include "minictk/project/choose.hpp"

#include <algorithm>

namespace minictk::project {
namespace {

const cuda::Selection* pins_for(const Spec& asked, const cuda::Platform& platform,
                                const Known& known, LockMode mode) {
  if (known.lock) return mode == LockMode::upgrade ? nullptr : known.lock->find(platform);
  return known.prefix && asked.cuda.empty() ? &*known.prefix : nullptr;
}

// Then the tables may have grown since, and the lock is still the answer.
bool is_what_was_locked(Spec spec, const LockFile& lock) {
  spec.cuda = lock.request.cuda;
  return spec.normalized() == lock.request;
}

// A lock says nothing of link-only, so that one serves a CI job and a desk.
Choice as_link_only(Choice choice) {
  if (auto* selection = std::get_if<cuda::Selection>(&choice))
    selection->subset = Subset::link_only;
  if (auto* open = std::get_if<ToResolve>(&choice)) open->request.subset = Subset::link_only;
  return choice;
}

}  // namespace

Spec spec_in_force(const Spec& asked, const Known& known, LockMode mode) {
  if (!asked.cuda.empty()) return asked;
  if (!known.lock) return known.prefix ? asked.over(Spec::guess({*known.prefix})) : asked;
  auto spec = asked.over(known.lock->request);
  const auto release = cuda::Version::parse(spec.cuda);
  if (mode == LockMode::upgrade && release && release->size() > 2)
    spec.cuda = release->line().label();
  return spec;
}

cuda::Request request_in_force(const Spec& asked, const cuda::Platform& platform,
                               const Known& known, LockMode mode) {
  auto spec = spec_in_force(asked, known, mode);
  if (!known.lock || mode == LockMode::upgrade) return spec.to_request(platform, known.lines);
  const auto* pins = known.lock->find(platform);
  const auto& locked = pins != nullptr ? pins->cuda : known.lock->selections.front().cuda;
  if (asked.cuda.empty()) spec.cuda = locked.label();
  auto request = spec.to_request(platform, known.lines);
  if (request.cuda.accepts(locked)) request.cuda = {locked};
  return request;
}

Choice choose(const Spec& asked, const cuda::Platform& platform, const Known& known,
              LockMode mode) {
  if (known.lock && asked.link_only) {
    auto whole = asked.without({"link-only"});
    whole.slim = known.lock->request.slim && !whole.is_empty();
    return as_link_only(choose(whole, platform, known, mode));
  }
  const auto* pins = pins_for(asked, platform, known, mode);
  if (mode == LockMode::locked && (!known.lock || pins == nullptr)) return Stale();
  if (pins != nullptr && asked.is_empty()) return *pins;

  auto request = request_in_force(asked, platform, known, mode);
  if (pins == nullptr) return ToResolve{std::move(request)};
  if (auto answer = cuda::resolve_as(request, *pins)) return std::move(*answer);
  if (known.lock && request.cuda.accepts(pins->cuda) &&
      is_what_was_locked(spec_in_force(asked, known, mode), *known.lock))
    return *pins;
  if (mode == LockMode::locked) return Stale();
  return ToResolve{std::move(request), *pins};
}

cuda::Selection extended(cuda::Selection selection, const cuda::Selection& earlier) {
  if (earlier.cuda != selection.cuda || earlier.platform != selection.platform ||
      earlier.target != selection.target)
    return selection;
  for (const auto& artifact : earlier.artifacts) {
    if (selection.find(artifact.label()) == nullptr) selection.artifacts.push_back(artifact);
  }
  std::ranges::sort(selection.artifacts, {}, &cuda::Artifact::label);
  return selection;
}

}  // namespace minictk::project
