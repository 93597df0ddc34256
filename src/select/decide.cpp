#include "minictk/select/decide.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/compilers.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/stated_versions.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/project/edit.hpp"
#include "minictk/select/command.hpp"
#include "minictk/select/programs.hpp"
#include "minictk/select/unnamed_release.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::select {
namespace {

using cuda::Platform;
using project::Release;
using project::Spec;
using Level = Remark::Level;

// The flag --for replaces the project's components, as -c does.
Spec spec_of_project(const Facts& facts) {
  auto spec = facts.file.spec;
  if (facts.settings.programs.empty()) return spec;
  spec.components.clear();
  spec.with.clear();
  spec.detect = false;
  return spec;
}

// --with and --without only amend what is detected. Hints name them, so they must work alone.
bool is_nothing_named(const Spec& asked, const Facts& facts) {
  const auto& settings = facts.settings;
  return !asked.cuda && asked.components.empty() && settings.programs.empty() &&
         settings.prefix.empty() && !facts.project_folder && !facts.lock && facts.implies_detect &&
         !cuda::release_stated_in(asked.names());
}

Spec spec_in_force(const Spec& asked, const Facts& facts) {
  if (asked.cuda) return asked;
  if (!facts.lock) return facts.prefix ? asked.over(Spec::guess({*facts.prefix})) : asked;
  auto spec = asked.over(facts.lock->request);
  if (facts.settings.upgrade && spec.release_start().size() > 2)
    spec.cuda = Release::of(spec.release_start().line());
  return spec;
}

SubsetSwitches switches_in_force(const Spec& asked, const Facts& facts) {
  auto switches = switches_over(facts.settings.subsets, facts.file.subsets);
  if (asked.cuda) return switches;
  if (facts.lock && facts.lock->is_slim_by_default) switches.emplace(Subset::slim, true);
  // Beside torch a prefix is link-only whatever was asked for, so it tells nothing of that.
  if (facts.lock || !facts.prefix || facts.prefix->is_beside_torch) return switches;
  return switches_over(switches, {{facts.prefix->subset, true}});
}

Platform platform_in_force(const Spec& asked, const Facts& facts) {
  if (!facts.settings.platform.empty()) return Platform::parse(facts.settings.platform);
  if (facts.prefix && !facts.lock && !asked.cuda) return facts.prefix->platform;
  return facts.machine;
}

std::vector<Platform> platforms_in_force(const Platform& platform, const Facts& facts) {
  std::vector<Platform> all;
  const auto add = [&](const Platform& one) {
    if (std::ranges::count(all, one) == 0) all.push_back(one);
  };
  for (const auto& name : facts.settings.platforms) add(Platform::parse(name));
  if (all.empty() && !facts.settings.platform.empty()) add(platform);
  if (all.empty()) std::ranges::for_each(facts.file.platforms, add);
  if (all.empty() && facts.lock)
    std::ranges::for_each(facts.lock->trees, add, &cuda::Tree::platform);
  if (all.empty()) add(platform);
  return all;
}

std::vector<cuda::SourceName> sources_in_force(const Spec& asked, Subset subset,
                                               const Facts& facts) {
  if (asked.source) return {*asked.source};
  if (facts.lock && facts.lock->request.source) return {*facts.lock->request.source};
  if (facts.prefix && facts.prefix->kind != cuda::TreeKind::empty) return {facts.prefix->source};
  if (!facts.settings.mirrors.empty()) return {cuda::SourceName::nvidia};
  if (facts.project_prefix && !facts.lock) return {facts.project_prefix->source};
  std::vector<cuda::SourceName> all;
  all.reserve(cuda::source_rows.size());
  for (const auto& row : cuda::source_rows) all.push_back(row.source);
  if (row_of(subset).has_stubs)
    std::ranges::stable_partition(
        all, [](cuda::SourceName source) { return source_row(source).ships_stubs_apart; });
  return all;
}

class Decider {
 public:
  explicit Decider(Facts facts) : decision_{.facts = std::move(facts)} {}

  Decision run() {
    auto& asked = decision_.asked;
    asked = facts().settings.over(spec_of_project(facts()));
    asked.detect |= is_nothing_named(asked, facts());
    decision_.platform = platform_in_force(asked, facts());
    decision_.platforms = platforms_in_force(decision_.platform, facts());
    decision_.switches = switches_in_force(asked, facts());
    decision_.spec = spec_in_force(asked, facts());
    if (decision_.asks_for_native()) need(Question::gpu);

    if (const auto stated = cuda::release_stated_in(asked.names()); stated && !decision_.spec.cuda)
      asked.cuda = Release::of(*stated);
    if (names_programs(facts())) take(weigh_programs(facts(), asked, decision_.platform));
    decision_.is_on_demand = asked.detect && may_be_on_demand();
    decision_.subset = decision_.is_on_demand ? Subset::link_only : subset_of(decision_.switches);
    decision_.sources = sources_in_force(asked, decision_.subset, facts());
    if (asked.detect) {
      if (may_follow_the_command()) look_at_the_command();
      add_detected();
      if (!facts().found.detection.removed_names.empty() && decision_.is_for_this_machine())
        need(Question::gpu);
      if (!asked.cuda && !decision_.spec.cuda) name_a_release();
      if (asked.means_torch() && decision_.sources_use_torch()) add_what_an_extension_needs();
    }
    // Again, since what is asked may have gained components and a release.
    decision_.spec = spec_in_force(asked, facts());
    ask_what_the_release_depends_on();
    return std::move(decision_);
  }

 private:
  const Facts& facts() const { return decision_.facts; }
  void remark(Level level, std::string text) {
    decision_.remarks.push_back({level, std::move(text)});
  }
  void need(Question question) {
    if (!decision_.question && !facts().found.answered.contains(question))
      decision_.question = question;
  }

  void take(ForPrograms programs) {
    for (const auto question : programs.questions) need(question);
    decision_.asked = std::move(programs.asked);
    decision_.switches = programs.switches;
    decision_.loads = std::move(programs.loads);
    decision_.needs_no_component = programs.needs_no_component;
    std::ranges::move(programs.remarks, std::back_inserter(decision_.remarks));
  }

  bool is_left_out(const std::string& stem) const {
    return std::ranges::count(decision_.asked.without, cuda::component_stem(stem),
                              cuda::component_stem) > 0;
  }

  // torch's headers include theirs, whether or not the sources do. Its wheels may not be there yet.
  void add_what_an_extension_needs() {
    auto& asked = decision_.asked;
    for (const auto& stem : cuda::group_members("torch")) {
      if (std::ranges::count(asked.names(), stem, cuda::component_stem) > 0) continue;
      asked.components.push_back(stem);
      asked.detected.emplace(stem, "");
    }
  }

  static bool is_among(const Strings& names, const std::string& stem) {
    return std::ranges::any_of(
        names, [&](const auto& name) { return project::is_same_component(name, stem); });
  }

  bool is_for_here_and_now() const {
    return !facts().is_kept() && !names_programs(facts()) && !facts().machine.is_windows() &&
           decision_.is_for_this_machine();
  }

  bool may_be_on_demand() const {
    return is_for_here_and_now() && facts().aim != Aim::carry && decision_.switches.empty() &&
           !decision_.asked.no_deps && !facts().settings.name_a_lock();
  }

  bool may_follow_the_command() const {
    return is_for_here_and_now() && !decision_.asked.means_torch();
  }

  // Then no guess about that component matters.
  bool has_headers_anyway(const std::string& stem) const {
    return decision_.is_on_demand && contains(cuda::taken_unasked(decision_.source()), stem);
  }

  bool arrives(const std::string& name) const {
    return decision_.is_on_demand && cuda::can_arrive(name);
  }

  void look_at_the_command() {
    need(Question::command);
    if (!decision_.asked.cuda) need(Question::driver);
    auto [loads, remarks] = weigh_command(facts(), decision_.asked);
    of_command_ = std::move(loads);
    const auto& found = facts().found;
    const bool runs_cuda_program = !of_command_.needed.empty() &&
                                   !found.command.are_binaries_pythons && facts().aim == Aim::use;
    const bool runs_plain_python =
        found.command.runs_python && of_command_.needs_compiler.empty() &&
        found.command.are_binaries_pythons && !found.detection.needed.contains("nvcc") &&
        !found.detection.uses_torch;
    decision_.compiles_nothing = decision_.is_on_demand && found.command.has_one_step &&
                                 (runs_cuda_program || runs_plain_python);
    for (const auto& [name, place] : of_command_.needed) {
      if (arrives(name)) decision_.loaded_later.push_back(name);
    }
    std::ranges::move(remarks, std::back_inserter(decision_.remarks));
  }

  // The command's come last. It may name a product with its release, which the sources do not.
  detect::Places with_those_of_the_command(detect::Places needed) const {
    for (const auto& [name, place] : of_command_.needed) {
      if (arrives(name)) continue;
      std::erase_if(needed, [&](const auto& one) {
        return one.first != name && project::is_same_component(one.first, name);
      });
      needed.emplace(name, name_of(place));
    }
    return needed;
  }

  void add_detected() {
    need(Question::sources);
    auto& asked = decision_.asked;
    const auto& found = facts().found.detection;
    const auto named = asked.names();

    auto needed = found.needed;
    if (needed.empty() && found.has_python_lock) need(Question::torch);
    const bool is_without_a_trace = needed.empty() && !decision_.sources_use_torch();
    const auto always = is_without_a_trace && asked.components.empty() && !decision_.is_on_demand
                            ? cuda::default_components()
                            : Strings{"nvcc"};
    needed = with_those_of_the_command(std::move(needed));
    for (const auto& stem : always) needed.emplace(stem, "");
    Strings told;
    for (const auto& [stem, place] : needed) {
      if (is_left_out(stem)) continue;
      if (!place.empty() && !has_headers_anyway(stem))
        told.push_back(fmt::format("{} ({})", stem, place));
      if (is_among(named, stem) && stem != "nvcc") continue;
      asked.components.push_back(stem);
      asked.detected.emplace(stem, place);
    }
    asked.detect = false;

    const auto& top = facts().found.top;
    const auto where = top ? " in " + os::native(*top) : "";
    if (is_without_a_trace && told.empty() && !decision_.is_on_demand)
      remark(Level::note,
             fmt::format("detected no use of CUDA{}, so {} is taken", top ? where : " here",
                         always.size() > 1 ? "the default set" : "nvcc alone"));
    else if (!told.empty())
      remark(Level::note, fmt::format("detected {}{}", join(told, ", "), where));
    remark_on_what_is_not_taken(found, named);
  }

  void remark_on_what_is_not_taken(const detect::Detection& found, const Strings& named) {
    for (const auto& what : found.unread) remark(Level::warning, "--detect could not read " + what);
    for (const auto& [name, place] : found.outsiders) {
      const auto* outsider = cuda::find_outsider(name);
      remark(Level::hint, fmt::format("{} uses {}, which minictk cannot fetch; {}", place,
                                      outsider->name, outsider->where_to_get));
    }
    for (const auto& [stem, place] : found.suggested) {
      if (is_among(named, stem) || is_left_out(stem) || has_headers_anyway(stem)) continue;
      if (stem == "torch" && decision_.asked.means_torch()) continue;
      const auto option = stem == "torch" ? "--cuda torch" : "--with " + stem;
      remark(Level::hint, fmt::format("{} may need {}; add it with {}", place, stem, option));
    }
    for (const auto& [stem, library] : found.static_libraries) {
      if (decision_.is_on_demand || !toolkit::is_left_out_by(decision_.subset, library.name, stem))
        continue;
      remark(Level::warning,
             fmt::format("{0} links {1}, which --{2} leaves out; link the shared library, or fetch "
                         "without --{2}",
                         library.place, in_quotes(library.name), row_of(decision_.subset).name));
    }
  }

  void say_which_torch() {
    const auto& found = facts().found;
    const auto* lock = facts().lock_in_force();
    if (found.torch && found.torch->cuda) {
      remark(Level::note, fmt::format("torch {} in {} is built for CUDA {}", found.torch->version,
                                      os::native(found.torch->site), found.torch->cuda->label()));
      const auto& planned = found.planned_torch;
      if (planned && planned->cuda[0] != (*found.torch->cuda)[0])
        remark(Level::hint,
               fmt::format("{} names a torch for CUDA {}; if the build is about to install that, "
                           "install it first, as with `uv sync --no-install-project`",
                           planned->file, planned->cuda.label()));
    } else if (found.planned_torch && (lock == nullptr || !lock->request.means_torch())) {
      if (const auto& planned = *found.planned_torch; !planned.rival.empty())
        throw Error(ErrorKind::request,
                    fmt::format("torch may be installed for CUDA {} in {}, or for {}",
                                planned.cuda.label(), planned.file, planned.rival),
                    "install torch first, or name the release with --cuda");
      remark(Level::note, fmt::format("{} has no torch for CUDA yet; {} names one for CUDA {}",
                                      found.python.description(), found.planned_torch->file,
                                      found.planned_torch->cuda.label()));
    }
  }

  void name_a_release() {
    auto [release, remarks, questions] = choose_unnamed_release(decision_, of_command_);
    decision_.asked.cuda = std::move(release);
    std::ranges::move(remarks, std::back_inserter(decision_.remarks));
    for (const auto question : questions) need(question);
  }

  bool may_choose_cudnn_for_cuda_12() const {
    const auto release = decision_.spec.release_start();
    if (release.size() > 0 && release[0] != 12) return false;
    const auto* lock = facts().lock_in_force();
    const auto* pins = lock != nullptr ? lock->find(facts().machine) : nullptr;
    if (pins != nullptr && pins->find("cudnn") != nullptr) return false;
    return std::ranges::any_of(decision_.spec.names(), is_any_cudnn);
  }

  bool leaves_the_minor_open() const {
    const auto start = decision_.spec.release_start();
    const auto* lock = facts().lock_in_force();
    const bool is_locked = lock != nullptr && lock->trees.front().kind != cuda::TreeKind::empty &&
                           lock->trees.front().version.begins_with(start);
    return start.size() == 1 && !is_locked && !decision_.needs_no_component;
  }

  void ask_what_the_release_depends_on() {
    const auto& spec = decision_.spec;
    if (spec.means_torch()) {
      need(Question::torch);
      say_which_torch();
    }
    // The lock's own "driver" means what it meant when the lock was written.
    const bool asks_driver =
        decision_.asked.means_driver() || (spec.means_driver() && facts().settings.upgrade);
    if (asks_driver || (leaves_the_minor_open() && decision_.is_for_this_machine()))
      need(Question::driver);
    if ((asks_driver && facts().found.driver) || may_choose_cudnn_for_cuda_12())
      need(Question::gpu);
  }

  Decision decision_;
  detect::Loads of_command_;
};

}  // namespace

Decision decide(Facts facts) { return Decider(std::move(facts)).run(); }

bool is_any_cudnn(const std::string& name) {
  const auto product = cuda::WantedProduct::parse(name);
  return product && (product->text() == "cudnn" || product->text() == "cudnn@9");
}

}  // namespace minictk::select
