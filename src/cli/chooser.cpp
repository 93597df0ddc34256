#include "minictk/cli/chooser.hpp"

#include <fmt/format.h>

#include "minictk/install/select.hpp"
#include "minictk/net/download.hpp"

namespace minictk::cli {
namespace {

using cuda::Selection;
using toolkit::Toolkit;

source::Catalog::Freshness freshness_of(const Arguments& arguments) {
  using Freshness = source::Catalog::Freshness;
  if (arguments.has("refresh")) return Freshness::fresh_and_pinned;
  return arguments.has("upgrade") ? Freshness::fresh : Freshness::cached;
}

}  // namespace

Chooser::Chooser(const Invocation& invocation, bool check_every_file)
    : invocation_(invocation),
      mirrors_(invocation.mirrors()),
      catalog_(mirrors_, invocation.cache(), freshness_of(invocation.arguments)),
      installer_(invocation.installer(mirrors_, check_every_file)) {}

const Wishes& Chooser::wishes() { return wishes_ ? *wishes_ : wishes_.emplace(invocation_); }

const Selection* Chooser::held_for(const cuda::Platform& platform) {
  const auto& lock = wishes().lock();
  return lock && !invocation_.arguments.has("upgrade") ? lock->find(platform) : nullptr;
}

Selection Chooser::extended(Selection selection) const {
  const auto prefix =
      invocation_.arguments.has("extend") ? invocation_.path_option("prefix") : std::nullopt;
  const auto earlier = prefix ? Toolkit::intended(*prefix) : std::nullopt;
  if (!earlier) return selection;
  const auto& held = earlier->selection;
  if (held.cuda != selection.cuda || held.platform != selection.platform ||
      held.target != selection.target)
    return selection;
  for (const auto& artifact : held.artifacts) {
    if (selection.find(artifact.label()) == nullptr) selection.artifacts.push_back(artifact);
  }
  std::ranges::sort(selection.artifacts, {}, &cuda::Artifact::label);
  return selection;
}

Selection Chooser::resolve(const cuda::Request& request) {
  request_ = request;
  try {
    auto exact = request;
    const auto* held = held_for(request.platform);
    if (held != nullptr && request.cuda.accepts(held->cuda)) exact.cuda = {held->cuda};
    auto selection =
        install::select(catalog_, invocation_.cache(), exact, held, invocation_.console);
    const auto lack =
        fmt::format("going on without {}, which the manifest of CUDA {} lacks for {}",
                    join(selection.absent, ", "), selection.cuda.label(), selection.platform.name);
    if (!selection.absent.empty() && request.skip_missing)
      invocation_.console.note("note: " + lack);
    else if (!selection.absent.empty())
      invocation_.console.warn(lack + "; --refresh reads it again");
    else if (selection.artifacts.empty())
      invocation_.console.warn(
          "this release has nothing of what was named, so the toolkit is empty");
    return selection;
  } catch (const Error& error) {
    throw wishes().located(error);
  }
}

Selection Chooser::select(const cuda::Platform& platform,
                          const std::optional<cuda::Version>& release) {
  const auto& arguments = invocation_.arguments;
  const auto* held = held_for(platform);
  const auto& lock = wishes().lock();
  if (!wishes().name_a_toolkit()) {
    if (held != nullptr) return *held;
    const auto prefix = invocation_.path_option("prefix");
    if (auto earlier = prefix && !lock ? Toolkit::open(*prefix) : std::nullopt)
      return earlier->selection;
    if (prefix && !lock)
      throw Error(ErrorKind::request,
                  os::native(*prefix) + " holds no toolkit, and no CUDA release was named",
                  "check the path, or pass --cuda 12.9");
  }
  const bool is_locked = arguments.has("locked");
  if (is_locked && held == nullptr)
    throw Error(ErrorKind::request, why_lock_is_stale(platform),
                fmt::format("add it with `minictk lock --platform {}`", platform.name));

  auto request = wishes().request(
      platform, lock ? &(held != nullptr ? *held : lock->selections.front()) : nullptr);
  if (release && request.cuda.accepts(*release)) request.cuda = {*release};
  auto pinned = held != nullptr ? cuda::resolve_as(request, *held) : std::nullopt;
  if (!pinned && is_locked)
    throw Error(ErrorKind::request, why_lock_is_stale(platform), "update it with `minictk lock`");
  return pinned ? std::move(*pinned) : resolve(request);
}

std::string Chooser::why_lock_is_stale(const cuda::Platform& platform) {
  const auto* held = held_for(platform);
  return os::native(wishes().lock_path()) +
         (held != nullptr ? " no longer fits the request: it pins " + held->description()
                          : fmt::format(" has nothing for {}", platform.name));
}

Selection Chooser::select() {
  auto selection = select(wishes().platform());
  if (request_ && wishes().lock()) {
    invocation_.console.warn(why_lock_is_stale(selection.platform) + "; `minictk lock` updates it");
  }
  return extended(std::move(selection));
}

std::vector<Selection> Chooser::select_each(const std::vector<cuda::Platform>& platforms) {
  const auto& lock = wishes().lock();
  std::optional<cuda::Version> release;
  if (lock && !invocation_.arguments.has("upgrade")) release = lock->selections.front().cuda;
  std::vector<Selection> selections;
  for (const auto& platform : platforms) {
    selections.push_back(select(platform, release));
    release = selections.back().cuda;
  }
  return selections;
}

void Chooser::with_selection(const std::function<void(const Selection&)>& use) {
  const auto selection = select();
  const auto corrected = [&] {
    if (request_) catalog_.read_again(selection);
    const auto again = select();
    return again == selection ? std::nullopt : std::optional(again);
  };
  std::optional<Selection> fresh;
  try {
    use(selection);
    return;
  } catch (const net::Mismatch&) {
    fresh = corrected();
    if (!fresh) throw;
  } catch (const net::NotFound&) {
    fresh = corrected();
    if (!fresh) throw;
  }
  invocation_.console.warn("the manifest has changed since it was read; trying the new one");
  use(extended(*fresh));
}

std::optional<Toolkit> Chooser::open_prefix() {
  const auto prefix = invocation_.path_option("prefix");
  auto toolkit = prefix ? Toolkit::open(*prefix) : std::nullopt;
  if (!toolkit || !Wishes::are_typed(invocation_.arguments)) return toolkit;
  const auto& held = toolkit->selection;
  const auto platform = invocation_.arguments.has("platform") ? wishes().platform() : held.platform;
  bool holds_it = platform == held.platform;
  if (holds_it && wishes().name_a_toolkit())
    holds_it = cuda::resolve_within(wishes().request(platform, &held), held).has_value();
  if (holds_it && (invocation_.arguments.has("locked") || invocation_.arguments.has("lock-file")))
    holds_it = select(platform).key() == held.key();
  if (holds_it) return toolkit;
  throw Error(ErrorKind::request,
              fmt::format("{} holds {}, which is not what was asked for", os::native(toolkit->root),
                          held.description()),
              "give --prefix alone to use it as it is, or change it with `minictk fetch --prefix`");
}

Toolkit Chooser::obtain() {
  installer_.check_place();
  auto toolkit = open_prefix();
  if (toolkit && !toolkit->seems_present()) {
    throw Error(ErrorKind::untrusted, "the toolkit at " + os::native(toolkit->root) + " is damaged",
                "repair it by running the `minictk fetch` that made it");
  }
  if (toolkit) return std::move(*toolkit);
  Toolkit installed;
  with_selection([&](const Selection& selection) { installed = installer_.install(selection); });
  return installed;
}

}  // namespace minictk::cli
