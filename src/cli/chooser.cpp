#include "minictk/cli/chooser.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/stated_versions.hpp"
#include "minictk/host/system.hpp"
#include "minictk/install/select.hpp"
#include "minictk/net/download.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/project/edit.hpp"
#include "minictk/source/wheels.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::cli {
namespace {

using cuda::Selection;

std::optional<project::LockFile> read_lock(const Path& path, const Invocation& invocation) {
  const auto text =
      os::is_visible(path) ? os::read_file(path, limits::document_bytes) : std::nullopt;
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

void say_what_lacks(const Selection& selection, const cuda::Request& request, Console& console) {
  const auto where = fmt::format("CUDA {} for {}", selection.cuda.label(), selection.platform.name);
  Strings gaps;
  Strings skipped;
  for (const auto& name : selection.absent) {
    const auto stem = replace_all(name, "-target", "");
    const auto& platform =
        stem == name ? selection.platform : selection.target.value_or(selection.platform);
    if (request.skip_missing || request.detected.contains(stem))
      skipped.push_back(name);
    else if (cuda::is_published(stem, platform, selection.cuda))
      gaps.push_back(name);
  }
  if (!skipped.empty())
    console.note(fmt::format("note: going on without {}, which the manifest of {} lacks",
                             join(skipped, ", "), where));
  if (!gaps.empty())
    console.warn(
        fmt::format("going on without {}, which NVIDIA publishes but the mirror's manifest of {} "
                    "lacks; --refresh reads it again",
                    join(gaps, ", "), where));
  if (gaps.empty() && skipped.empty() && selection.artifacts.empty())
    console.warn("this release has nothing of what was named, so the toolkit is empty");
}

// cuDNN 9.11 dropped the GPUs that CUDA 13 did.
void fit_cudnn_to_the_gpu(cuda::Request& request, const Invocation& invocation) {
  const auto& wanted = request.cuda;
  if (wanted.newest_line.value_or(wanted.start)[0] != 12) return;
  for (auto* names : {&request.components, &request.with}) {
    for (auto& name : *names) {
      const auto product = cuda::WantedProduct::parse(name);
      if (!product || (product->text() != "cudnn" && product->text() != "cudnn@9")) continue;
      if (!cuda::last_line_for_gpu(host::oldest_gpu(invocation.variables).value_or(UINT32_MAX)))
        return;
      invocation.console.note("note: taking cuDNN 9.10, the last that runs on this machine's GPU");
      name = "cudnn@9.10";
    }
  }
}

}  // namespace

Chooser::Chooser(const Invocation& invocation, const source::Mirrors& mirrors)
    : invocation_(invocation),
      settings_(invocation.settings),
      catalog_(invocation.catalog(mirrors)),
      lock_path_(invocation.lock_path()),
      file_(invocation.project()),
      asked_(settings_.over(file_.spec.without(settings_.switched_off))),
      known_{.lock = read_lock(lock_path_, invocation)} {
  if (settings_.locked) mode_ = project::LockMode::locked;
  if (settings_.upgrade) mode_ = project::LockMode::upgrade;
  if (const auto prefix = invocation.prefix()) {
    if (auto earlier = toolkit::Toolkit::intended(*prefix))
      known_.prefix = std::move(earlier->selection);
  }
  // A prefix stands for the request, so it yields to the variable as the project file does.
  if (known_.prefix && known_.prefix->has_only_stubs() &&
      contains(settings_.switched_off, "link-only"))
    known_.prefix->subset = Subset::all;
  if (const auto stated =
          spec().cuda.empty() ? cuda::release_stated_in(asked_.names()) : std::nullopt)
    asked_.cuda = stated->label();
  if (asked_.detect) add_detected();
  if (asked_.means_driver() || (settings_.upgrade && spec().means_driver())) {
    if (const auto driver = host::find_driver(invocation.variables)) {
      const auto last =
          cuda::last_line_for_gpu(host::oldest_gpu(invocation.variables).value_or(UINT32_MAX));
      known_.lines.driver = std::min(driver->cuda, last.value_or(driver->cuda));
    }
  }
  if (spec().means_torch()) {
    torch_ = host::require_torch(invocation.variables);
    known_.lines.torch = torch_->cuda;
  }
}

void Chooser::add_detected() {
  detection_ = detect::scan(settings_.detect ? os::absolute(".") : lock_path_.parent(),
                            settings_.jobs.value_or(os::usable_cores()));
  const auto named = asked_.names();
  const auto is_named = [&](const std::string& stem) {
    return std::ranges::any_of(
        named, [&](const auto& name) { return project::is_same_component(name, stem); });
  };
  auto needed = detection_.needed;
  needed.emplace("nvcc", "");
  Strings told;
  for (const auto& [stem, place] : needed) {
    if (!place.empty()) told.push_back(fmt::format("{} ({})", stem, place));
    if (is_named(stem) && stem != "nvcc") continue;
    asked_.components.push_back(stem);
    asked_.detected.emplace(stem, place);
  }
  asked_.detect = false;
  auto& console = invocation_.console;
  console.note(told.empty() ? "detected no use of CUDA here, so nvcc alone is taken"
                            : "detected " + join(told, ", "));
  for (const auto& [stem, place] : detection_.suggested) {
    if (!is_named(stem))
      console.hint(fmt::format("{} may need {}; add it with --with {}", place, stem, stem));
  }
  const auto subset = spec().subset();
  for (const auto& [stem, library] : detection_.static_libraries) {
    if (toolkit::is_left_out_by(subset, library.name, stem))
      console.warn(fmt::format(
          "{0} links {1}, which --{2} leaves out; link the shared library, or fetch without --{2}",
          library.place, in_quotes(library.name), row_of(subset).name));
  }
  if (spec().cuda.empty()) name_a_release();
}

void Chooser::name_a_release() {
  auto& console = invocation_.console;
  const auto torch = detection_.uses_torch ? host::find_torch(invocation_.variables) : std::nullopt;
  if (torch && torch->cuda) {
    asked_.cuda = "torch";
    console.note(
        fmt::format("no release was named; taking torch's, CUDA {}", torch->cuda->label()));
    return;
  }
  if (detection_.uses_torch)
    console.warn("these sources use torch, but the active Python has none that is built for CUDA");
  const auto driver = host::find_driver(invocation_.variables);
  asked_.cuda = driver ? "driver" : "latest";
  console.note(driver ? "no release was named; taking the newest that driver " + driver->version +
                            " runs"
                      : "no release was named and no driver was found; taking the latest");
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
    if (auto* open = std::get_if<project::ToResolve>(&choice)) {
      const auto* pins = open->pins ? &*open->pins : nullptr;
      if (platform == host::this_platform() && (pins == nullptr || pins->find("cudnn") == nullptr))
        fit_cudnn_to_the_gpu(open->request, invocation_);
      auto selection = resolve(open->request, pins);
      say_what_lacks(selection, open->request, invocation_.console);
      choice = std::move(selection);
    }
    if (auto* selection = std::get_if<Selection>(&choice)) {
      for (const auto& unmet : cuda::versions_unmet(asked.names(), *selection))
        invocation_.console.warn(unmet);
      return std::move(*selection);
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
  selection = marked(std::move(selection));
  return torch_ ? source::beside_torch(std::move(selection), torch_->site) : selection;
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

void Chooser::try_until_sound(const std::function<Selections()>& select,
                              const std::function<void(const Selections&)>& use) const {
  auto selections = select();
  const auto find_correction = [&] {
    if (mode_ == project::LockMode::locked) return false;
    for (const auto& selection : selections) catalog_.read_again(selection);
    const auto earlier = std::exchange(selections, select());
    return selections != earlier;
  };
  // NVIDIA lists one path under two CUDA majors, and the archive there can be only one of them.
  const auto find_older_release = [&](const net::Mismatch& mismatch) {
    if (!catalog_.rule_out(selections, mismatch.archive())) return false;
    try {
      const auto earlier = std::exchange(selections, select());
      return selections != earlier;
    } catch (const Error&) {
      return false;
    }
  };
  for (bool has_read_again = false;;) {
    try {
      use(selections);
      return;
    } catch (const net::Mismatch& mismatch) {
      const bool is_corrected = !std::exchange(has_read_again, true) && find_correction();
      if (!is_corrected && find_older_release(mismatch)) continue;
      if (!is_corrected) throw;
    } catch (const net::NotFound&) {
      if (std::exchange(has_read_again, true) || !find_correction()) throw;
    }
    invocation_.console.warn("the manifest has changed since it was read; trying the new one");
  }
}

void Chooser::with_selection(const std::function<void(const Selection&)>& use) const {
  try_until_sound([&] { return Selections{select()}; },
                  [&](const Selections& one) { use(one.front()); });
}

void Chooser::with_each(const std::function<void(const Selections&)>& use) const {
  warn_of_missing_lock();
  try_until_sound([&] { return select_each(platforms()); }, use);
}

bool Chooser::is_met_by(const toolkit::Toolkit& toolkit) const {
  const auto& held = toolkit.selection;
  if (held.is_beside_torch && torch_) return select().key() == held.key();
  const auto wanted = settings_.platform.empty() ? held.platform : platform();
  const project::Known base{.prefix = held, .lines = known_.lines};
  bool has_it = wanted == held.platform;
  if (has_it && is_asked())
    has_it = cuda::resolve_within(project::request_in_force(asked_, wanted, base, mode_), held)
                 .has_value();
  if (has_it && settings_.names_a_lock()) {
    warn_of_missing_lock();
    auto pinned = select_each({wanted}).front();
    if (held.has_stubs() && asked_.link_only) pinned.subset = held.subset;
    has_it = pinned.key() == held.key() &&
             install::Trust(invocation_.cache(), invocation_.mirrors(), pinned, toolkit.entries)
                 .check_and_note(toolkit.entries);
  }
  return has_it;
}

void Chooser::require_in_prefix(const toolkit::Toolkit& toolkit) const {
  if (is_met_by(toolkit)) return;
  throw Error(ErrorKind::request,
              fmt::format("{} holds {}, which is not what was asked for",
                          os::native(invocation_.path_of(settings_.prefix)),
                          toolkit.selection.description()),
              "give --prefix alone to use it as it is, or change it with `minictk fetch --prefix`");
}

}  // namespace minictk::cli
