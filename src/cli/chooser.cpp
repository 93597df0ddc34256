#include "minictk/cli/chooser.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/host/system.hpp"
#include "minictk/install/select.hpp"
#include "minictk/net/download.hpp"

namespace minictk::cli {
namespace {

using cuda::Selection;

std::optional<project::LockFile> read_lock(const Path& path, const Invocation& invocation) {
  const auto text = os::read_file(path, limits::document_bytes);
  if (!text && invocation.settings.locked)
    throw Error(ErrorKind::request, "--locked was given, but there is no " + os::native(path),
                "write it with `minictk lock`");
  try {
    if (text) return project::LockFile::parse(*text, os::native(path));
  } catch (const Error& error) {
    if (!invocation.settings.upgrade) throw;
    invocation.console.warn(std::string(error.what()) +
                            "; the new lock lacks any platform or setting that only this one "
                            "named, so give those again, as with --platforms");
  }
  return std::nullopt;
}

void say_what_lacks(const Selection& selection, bool is_expected, Console& console) {
  const auto lack =
      fmt::format("going on without {}, which the manifest of CUDA {} lacks for {}",
                  join(selection.absent, ", "), selection.cuda.label(), selection.platform.name);
  if (!selection.absent.empty() && is_expected)
    console.note("note: " + lack);
  else if (!selection.absent.empty())
    console.warn(lack + "; --refresh reads it again");
  else if (selection.artifacts.empty())
    console.warn("this release has nothing of what was named, so the toolkit is empty");
}

}  // namespace

Chooser::Chooser(const Invocation& invocation, const source::Mirrors& mirrors)
    : invocation_(invocation),
      settings_(invocation.settings),
      catalog_(invocation.catalog(mirrors)),
      lock_path_(invocation.lock_path()),
      file_(project::ProjectFile::read_beside(lock_path_)),
      asked_(settings_.over(file_.spec.without(settings_.switched_off))),
      known_{.lock = read_lock(lock_path_, invocation)} {
  if (settings_.locked) mode_ = project::LockMode::locked;
  if (settings_.upgrade) mode_ = project::LockMode::upgrade;
  if (const auto prefix = invocation.prefix()) {
    if (auto earlier = toolkit::Toolkit::intended(*prefix))
      known_.prefix = std::move(earlier->selection);
  }
  if (asked_.means_driver() || (settings_.upgrade && spec().means_driver())) {
    if (const auto driver = host::find_driver(invocation.variables)) known_.driver = driver->cuda;
  }
}

cuda::Request Chooser::request() const {
  return project::request_in_force(asked_, platform(), known_, mode_);
}

cuda::Platform Chooser::platform() const {
  if (!settings_.platform.empty()) return cuda::Platform::parse(settings_.platform);
  if (known_.prefix && !known_.lock && asked_.cuda.empty()) return known_.prefix->platform;
  return host::this_platform();
}

std::vector<cuda::Platform> Chooser::platforms() const {
  std::vector<cuda::Platform> all;
  const auto add = [&](const cuda::Platform& one) {
    if (std::ranges::count(all, one) == 0) all.push_back(one);
  };
  for (const auto& name : settings_.platforms) add(cuda::Platform::parse(name));
  if (all.empty() && !settings_.platform.empty()) add(platform());
  if (all.empty()) std::ranges::for_each(file_.platforms, add);
  if (all.empty() && known_.lock)
    std::ranges::for_each(known_.lock->selections, add, &Selection::platform);
  if (all.empty()) add(platform());
  return all;
}

std::string Chooser::why_stale(const cuda::Platform& platform) const {
  const auto* pins = known_.lock ? known_.lock->find(platform) : nullptr;
  if (pins == nullptr)
    return fmt::format("{} has nothing for {}", os::native(lock_path_), platform.name);
  return os::native(lock_path_) + " no longer fits the request: it pins " + pins->description();
}

void Chooser::warn_of_missing_lock() const {
  if (!settings_.lock_file.empty() && !known_.lock)
    invocation_.console.warn("there is no " + os::native(lock_path_) + ", so nothing is pinned");
}

Selection Chooser::marked(Selection selection) const {
  return known_.lock ? known_.lock->mark(std::move(selection)) : selection;
}

Selection Chooser::choose(const project::Spec& asked, const cuda::Platform& platform,
                          const Resolver& resolve) const {
  try {
    auto choice = project::choose(asked, platform, known_, mode_);
    if (auto* pinned = std::get_if<Selection>(&choice)) return std::move(*pinned);
    if (const auto* open = std::get_if<project::ToResolve>(&choice)) {
      auto selection = resolve(open->request, open->pins ? &*open->pins : nullptr);
      say_what_lacks(selection, open->request.skip_missing, invocation_.console);
      return selection;
    }
  } catch (const Error& error) {
    throw file_.located(error);
  }
  throw Error(ErrorKind::request, why_stale(platform),
              fmt::format("update it with `minictk lock --platform {}`", platform.name));
}

Selection Chooser::select() const {
  warn_of_missing_lock();
  if (const auto prefix = invocation_.prefix(); prefix && spec().cuda.empty())
    throw Error(ErrorKind::request,
                os::native(*prefix) + " holds no toolkit, and no CUDA release was named",
                "check the path, or pass --cuda 12.9");
  auto& console = invocation_.console;
  auto selection =
      choose(asked_, platform(), [&](const cuda::Request& request, const Selection* pins) {
        auto answer = install::select(catalog_, invocation_.cache(), request, pins, console);
        if (known_.lock) console.warn(why_stale(request.platform) + "; `minictk lock` updates it");
        return answer;
      });
  if (settings_.extend && known_.prefix)
    selection = project::extended(std::move(selection), *known_.prefix);
  return marked(std::move(selection));
}

Chooser::Selections Chooser::select_each(const std::vector<cuda::Platform>& platforms) const {
  Selections selections;
  const auto resolve = [&](cuda::Request request, const Selection* pins) {
    if (!selections.empty() && request.cuda.accepts(selections.front().cuda))
      request.cuda = {selections.front().cuda};
    return catalog_.select(request, pins);
  };
  const auto whole = asked_.without({"link-only"});
  for (const auto& platform : platforms)
    selections.push_back(marked(choose(whole, platform, resolve)));
  return selections;
}

void Chooser::try_twice(const std::function<Selections()>& select,
                        const std::function<void(const Selections&)>& use) const {
  auto selections = select();
  const auto find_correction = [&] {
    if (mode_ == project::LockMode::locked) return false;
    for (const auto& selection : selections) catalog_.read_again(selection);
    const auto earlier = std::exchange(selections, select());
    return selections != earlier;
  };
  try {
    use(selections);
    return;
  } catch (const net::Mismatch&) {
    if (!find_correction()) throw;
  } catch (const net::NotFound&) {
    if (!find_correction()) throw;
  }
  invocation_.console.warn("the manifest has changed since it was read; trying the new one");
  use(selections);
}

void Chooser::with_selection(const std::function<void(const Selection&)>& use) const {
  try_twice([&] { return Selections{select()}; }, [&](const Selections& one) { use(one.front()); });
}

void Chooser::with_each(const std::function<void(const Selections&)>& use) const {
  warn_of_missing_lock();
  try_twice([&] { return select_each(platforms()); }, use);
}

void Chooser::require_in_prefix(const toolkit::Toolkit& toolkit) const {
  const auto& held = toolkit.selection;
  const auto wanted = settings_.platform.empty() ? held.platform : platform();
  const project::Known base{.prefix = held, .driver = known_.driver};
  bool has_it = wanted == held.platform;
  if (has_it && is_asked())
    has_it = cuda::resolve_within(project::request_in_force(asked_, wanted, base, mode_), held)
                 .has_value();
  if (has_it && settings_.names_a_lock()) {
    warn_of_missing_lock();
    auto pinned = select_each({wanted}).front();
    if (held.is_link_only() && asked_.link_only) pinned.subset = held.subset;
    has_it =
        pinned.key() == held.key() &&
        install::Trust(invocation_.cache(), pinned, toolkit.entries).accepts_all(toolkit.entries);
  }
  if (has_it) return;
  throw Error(ErrorKind::request,
              fmt::format("{} holds {}, which is not what was asked for",
                          os::native(invocation_.path_of(settings_.prefix)), held.description()),
              "give --prefix alone to use it as it is, or change it with `minictk fetch --prefix`");
}

}  // namespace minictk::cli
