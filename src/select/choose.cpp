#include "minictk/select/choose.hpp"

#include <fmt/format.h>

#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/installed.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::select {
namespace {

using cuda::Platform;
using cuda::Tree;
using project::Spec;

const cuda::Version& locked_release(const project::LockFile& lock, const Platform& platform) {
  const auto* pins = lock.find(platform);
  return (pins != nullptr ? *pins : lock.trees.front()).version;
}

// Nothing if every release builds for this machine's GPUs, or the toolkit is not for them.
std::optional<cuda::Version> last_line_for_gpu(const Decision& decision, const Platform& platform) {
  const auto& gpus = decision.facts.found.gpus;
  if (gpus.empty() || !decision.builds_for_this_machine(platform)) return std::nullopt;
  return cuda::last_line_for_gpu(std::ranges::min(gpus, {}, &host::Gpu::architecture).architecture);
}

project::MachineLines lines_for(const Decision& decision, const Platform& platform) {
  const auto& facts = decision.facts;
  project::MachineLines lines;
  if (facts.found.torch) lines.torch = facts.found.torch->cuda;
  if (facts.found.driver)
    lines.driver =
        std::min(facts.found.driver->cuda,
                 last_line_for_gpu(decision, platform).value_or(facts.found.driver->cuda));

  // Where the machine has no answer, as in CI, the lock says what the word meant.
  const auto* lock = facts.lock_in_force();
  if (lock != nullptr) {
    const auto line = locked_release(*lock, platform).line();
    if (!lines.driver && (lock->request.means_driver() || lock->is_request_guessed))
      lines.driver = line;
    if (!lines.torch && lock->request.means_torch()) lines.torch = line;
  }
  if (!lines.torch && facts.found.planned_torch) lines.torch = facts.found.planned_torch->cuda;
  return lines;
}

cuda::Request to_request(const Spec& spec, const Decision& decision, const Platform& platform) {
  const auto lines = lines_for(decision, platform);
  if (spec.means_torch() && !row_of(decision.subset).is_for_builds)
    throw Error(ErrorKind::request, "--cuda torch makes a toolkit for building, and not --run-only",
                "to run what an environment holds, name it with --for");
  if (spec.means_torch() && !lines.torch)
    throw host::no_torch(decision.facts.found.torch, decision.facts.found.python);
  auto request = spec.to_request(platform, decision.subset, lines);
  request.source = decision.source();
  request.is_on_demand = decision.is_on_demand;
  return request;
}

std::optional<Tree> pins_for(const Decision& decision, const Platform& platform) {
  const auto& facts = decision.facts;
  std::optional<Tree> pins;
  if (const auto* lock = facts.lock_in_force(); lock != nullptr && lock->find(platform) != nullptr)
    pins = *lock->find(platform);
  if (!facts.lock && !decision.asked.cuda) pins = facts.prefix;
  if (pins &&
      (pins->source != decision.source() || (facts.lock && pins->kind == cuda::TreeKind::empty)))
    return std::nullopt;
  if (pins) pins->subset = decision.subset;
  return pins;
}

// A lock has what the whole toolkit needs, which may be more than its subset does.
Tree without_what_the_subset_spares(Tree pins, const Decision& decision) {
  const auto may_be_spared = [&](const cuda::Artifact& artifact) {
    const auto stem = cuda::stem_of(artifact.name);
    return !pins.is_for_builds() ||
           (pins.has_stubs() && !cuda::is_needed_by_a_stub(stem, pins.source));
  };
  if (std::ranges::none_of(pins.artifacts, may_be_spared)) return pins;
  const auto needed = cuda::resolve_within(request_for(decision, pins.platform), pins);
  if (!needed) return pins;
  std::erase_if(pins.artifacts, [&](const cuda::Artifact& artifact) {
    return may_be_spared(artifact) && needed->find(artifact.label()) == nullptr;
  });
  return pins;
}

// Then the tables may have grown since, and the lock is still the answer.
bool is_what_was_locked(Spec spec, const project::LockFile& lock) {
  spec.cuda = lock.request.cuda;
  spec.compiler = lock.request.compiler;
  spec.source = lock.request.source;
  return spec.as_locked() == lock.request;
}

// Detection is a guess, and may find less than when the lock was written.
bool holds_all_that_is_detected(const Decision& decision, const cuda::Request& request,
                                const Tree& pins) {
  const auto& lock = decision.facts.lock;
  if (!lock || decision.asked.detected.empty()) return false;
  auto spec = decision.spec.normalized();
  spec.components = lock->request.components;
  return is_what_was_locked(std::move(spec), *lock) && cuda::resolve_within(request, pins);
}

// cuDNN 9.11 dropped the GPUs that CUDA 13 did.
ToResolve with_cudnn_for_the_gpu(ToResolve open, const Decision& decision) {
  auto& request = open.request;
  const bool is_cuda_12 = request.cuda.newest_line.value_or(request.cuda.start)[0] == 12;
  const bool is_pinned = open.pins && open.pins->find("cudnn") != nullptr;
  if (!is_cuda_12 || is_pinned || !last_line_for_gpu(decision, request.platform)) return open;

  for (auto* names : {&request.components, &request.with}) {
    for (auto& name : *names) {
      if (!is_any_cudnn(name)) continue;
      name = "cudnn@9.10";
      open.remarks = {{Remark::Level::note,
                       "note: taking cuDNN 9.10, the last that runs on this machine's GPU"}};
    }
  }
  return open;
}

// Of a major, the driver chooses the minor. It has no say where it cannot run what the build needs.
cuda::WantedRelease bounded_by_driver(cuda::WantedRelease wanted, const Decision& decision,
                                      const Platform& platform) {
  const auto& facts = decision.facts;
  if (!facts.found.driver) return wanted;
  const auto driver_line = facts.found.driver->cuda;
  if (wanted.start.size() != 1 || !decision.builds_for_this_machine(platform) ||
      driver_line < wanted.oldest_line.value_or(wanted.start))
    return wanted;
  const auto& held = facts.prefix ? facts.prefix : facts.project_prefix;
  const bool stays = held && !facts.settings.refresh && !facts.settings.upgrade &&
                     wanted.accepts(held->version) && held->version.line() > driver_line;
  if (stays) return {held->version};
  wanted.driver_line = driver_line;
  return wanted;
}

cuda::Request request_before_architectures(const Decision& decision, const Platform& platform) {
  const auto* lock = decision.facts.lock_in_force();
  if (lock == nullptr || lock->trees.front().kind == cuda::TreeKind::empty)
    return to_request(decision.spec, decision, platform);

  const auto& locked = locked_release(*lock, platform);
  auto spec = decision.spec;
  if (!decision.asked.cuda) spec.cuda = project::Release::of(locked);
  auto request = to_request(spec, decision, platform);
  if (request.cuda.accepts(locked)) request.cuda = {locked};
  return request;
}

// It takes no manifest, so its release is only as exact as the sonames are.
Tree empty_toolkit(const Decision& decision, const Platform& platform) {
  std::optional<unsigned> major;
  if (decision.loads) major = decision.loads->major;
  return {.kind = cuda::TreeKind::empty,
          .version = major ? cuda::Version::of({*major}) : cuda::Version(),
          .platform = platform,
          .subset = Subset::run_only};
}

ToResolve with_wider_release(ToResolve open, const Decision& decision) {
  const auto& platform = open.request.platform;
  const auto wider = request_before_architectures(decision, platform).cuda;
  // Libraries run on any driver of their major, while the PTX of a newer nvcc does not.
  const bool may_outrun_driver =
      open.request.cuda.driver_line && !row_of(decision.subset).is_for_builds;
  if (open.request.cuda.is_exact() || (wider.id() == open.request.cuda.id() && !may_outrun_driver))
    return open;
  const auto demands = decision.demands(platform);
  open.wider_releases = cuda::ever_wider(wider, demands);
  const auto lines = cuda::lines_meeting(demands);
  const auto cause = std::ranges::find_if(demands, [&](const cuda::Demand& demand) {
    return lines.newest && demand.lines().newest == lines.newest;
  });
  if (cause == demands.end() || wider.newest_line == open.request.cuda.newest_line) return open;
  open.remarks.push_back(
      {Remark::Level::note, fmt::format("note: {} asks for {}, which needs {}", cause->origin,
                                        cause->subject(), lines.text())});
  return open;
}

Choice choose_archives(const Decision& decision, const Platform& platform) {
  if (decision.needs_no_component) return empty_toolkit(decision, platform);
  const auto& lock = decision.facts.lock;
  const bool must_fit = decision.facts.settings.locked && !decision.facts.settings.upgrade;
  auto pins = pins_for(decision, platform);
  if (must_fit && (!lock || !pins)) return Stale();
  if (pins && lock) pins = without_what_the_subset_spares(std::move(*pins), decision);
  if (pins && pins->platform == platform && decision.asked.is_empty()) return std::move(*pins);

  auto request = request_for(decision, platform);
  if (pins) {
    // A program that a flag names may load only part of what the project's lock has.
    const bool is_part_enough = !decision.facts.settings.programs.empty();
    auto answer =
        is_part_enough ? cuda::resolve_within(request, *pins) : cuda::resolve_as(request, *pins);
    if (answer) return std::move(*answer);
    if (lock && request.cuda.accepts(pins->version) && is_what_was_locked(decision.spec, *lock))
      return std::move(*pins);
    if (holds_all_that_is_detected(decision, request, *pins)) return std::move(*pins);
  }
  if (must_fit) return Stale();
  return with_wider_release(with_cudnn_for_the_gpu({std::move(request), std::move(pins)}, decision),
                            decision);
}

cuda::BesideTorch beside_torch(const Decision& decision, std::vector<cuda::Artifact> wheels) {
  cuda::BesideTorch beside{std::move(wheels)};
  const auto& prefix = decision.facts.prefix;
  if (!prefix || !prefix->is_beside_torch || decision.asked.cuda) return beside;
  for (const auto& artifact : prefix->artifacts) {
    if (!artifact.keeps_library) beside.stubs.push_back(artifact.label());
  }
  return beside;
}

Tree with_wheels(Tree tree, const Decision& decision, const std::vector<cuda::Artifact>& wheels) {
  // With no wheel there may be no torch to ask, and only the subset matters.
  auto request =
      wheels.empty()
          ? cuda::Request{.cuda = {}, .platform = tree.platform, .subset = decision.subset}
          : request_for(decision, tree.platform);
  request.beside_torch = beside_torch(decision, wheels);
  return cuda::with_installed(std::move(tree), request);
}

}  // namespace

cuda::Request request_for(const Decision& decision, const Platform& platform) {
  auto request = request_before_architectures(decision, platform);
  request.cuda = cuda::narrowed(request.cuda, cuda::lines_meeting(decision.demands(platform)));
  const auto& start = request.cuda.start;
  const auto bound = decision.loads ? decision.loads->newest_line : std::nullopt;
  if (bound && start.size() == 1 && start[0] == (*bound)[0])
    request.cuda.newest_line = std::min(*bound, request.cuda.newest_line.value_or(*bound));
  const auto least = decision.loads ? decision.loads->oldest_line : std::nullopt;
  if (least && start.size() == 1 && start[0] == (*least)[0] && (*least)[1] > 0)
    request.cuda.oldest_line = std::max(least, request.cuda.oldest_line);
  request.cuda = bounded_by_driver(request.cuda, decision, platform);
  return request;
}

Choice choose(const Decision& decision, const Platform& platform, const Wheels& wheels) {
  auto choice = choose_archives(decision, platform);
  if (!wheels) return choice;
  if (auto* open = std::get_if<ToResolve>(&choice))
    open->request.beside_torch = beside_torch(decision, *wheels);
  if (auto* tree = std::get_if<Tree>(&choice))
    *tree = with_wheels(std::move(*tree), decision, *wheels);
  return choice;
}

Tree extended(const Tree& tree, const Decision& decision, const Wheels& wheels) {
  const auto& present = decision.facts.prefix;
  if (!present) return tree;
  if (wheels) return with_wheels(tree.extended_by(*present), decision, *wheels);
  if (tree.is_same_release_as(*present) &&
      std::ranges::any_of(present->artifacts, &cuda::Artifact::is_installed))
    throw Error(ErrorKind::request,
                "--extend cannot keep torch's wheels in a toolkit of a named release",
                "give --cuda torch, or leave out --extend and name every component");
  return tree.extended_by(*present);
}

bool is_served_by(const Decision& decision, const Tree& present) {
  if (!decision.facts.settings.platform.empty() && decision.platform != present.platform)
    return false;
  if (decision.asked.source && decision.source() != present.source) return false;
  if (decision.asked.is_empty() || decision.needs_no_component) return true;

  const bool adds_to_it = !decision.asked.cuda;
  const auto spec = adds_to_it ? decision.asked.over(Spec::guess({present})) : decision.asked;
  auto request = to_request(spec, decision, present.platform);
  if (adds_to_it) request.subset = present.subset;
  // Either source serves a request that names none.
  request.source = present.source;
  return cuda::resolve_within(request, present).has_value();
}

bool serves_beside_torch(const toolkit::Toolkit& toolkit, const Tree& wanted) {
  const auto& present = toolkit.tree;
  return present.is_same_release_as(wanted) &&
         std::ranges::all_of(wanted.artifacts, [&](const cuda::Artifact& artifact) {
           const auto* own = present.find(artifact.label());
           if (own == nullptr) return artifact.reason.kind == cuda::Reason::Kind::installed;
           if (toolkit.could_keep_libraries && artifact.keeps_library && !own->keeps_library)
             return false;
           return artifact.is_installed()
                      ? own->is_installed() && own->wheel_folder() == artifact.wheel_folder() &&
                            own->version == artifact.version
                      : own->sha256 == artifact.sha256;
         });
}

cuda::ReleaseNeeds release_needs(const Decision& decision, const Tree& tree) {
  cuda::ReleaseNeeds needs{.architectures = cuda::lines_meeting(decision.demands(tree.platform))};
  const auto& torch = decision.facts.found.torch;
  if (tree.is_beside_torch || decision.spec.means_torch()) needs.torch = tree.version.line();
  if (decision.builds_against_torch() && torch && torch->cuda) needs.torch = torch->cuda;
  return needs;
}

}  // namespace minictk::select
