#include "minictk/select/programs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/products.hpp"

namespace minictk::select {
namespace {

std::string architecture_of(const cuda::Platform& platform) {
  if (platform.name == "linux-64") return "x86_64";
  return platform.name == "linux-ppc64le" ? "ppc64le" : "aarch64";
}

void refuse_other_majors(const detect::Loads& loads) {
  if (loads.of_other_majors.empty()) return;
  const auto& [soname, place] = *loads.of_other_majors.begin();
  throw Error(ErrorKind::request,
              fmt::format("{} needs {}, which CUDA {} does not have", place, soname,
                          loads.major.value_or(0)),
              "with no release named, --for chooses one that does; --without leaves a library out");
}

void refuse_crossed_bounds(const detect::Loads& loads) {
  if (!loads.oldest_line || !loads.newest_line || *loads.oldest_line <= *loads.newest_line) return;
  throw Error(ErrorKind::request,
              fmt::format("a package requires CUDA {} or later, and an nvJitLink wheel or an old "
                          "soname here allows only {} or earlier",
                          loads.oldest_line->label(), loads.newest_line->label()),
              "upgrade that wheel, or give --for one program at a time");
}

// `latest` and `driver` name none, and leave the major to the sonames.
std::optional<unsigned> named_major(const project::Spec& asked) {
  const auto start = asked.release_start();
  return start.size() > 0 ? std::optional(start[0]) : std::nullopt;
}

std::optional<unsigned> locked_major(const Facts& facts) {
  const auto* lock = facts.lock_in_force();
  if (lock == nullptr || lock->trees.front().kind == cuda::TreeKind::empty) return std::nullopt;
  return lock->trees.front().version[0];
}

bool compiles_as_it_runs(const detect::Loads& loads) {
  return !loads.needs_headers.empty() || !loads.compiles_with.empty() ||
         loads.needed.contains("nvcc");
}

class ProgramDecider {
 public:
  ProgramDecider(const Facts& facts, project::Spec asked, const cuda::Platform& platform)
      : facts_(facts), platform_(platform), result_{std::move(asked)} {}

  ForPrograms run() {
    if (platform_.is_windows())
      throw Error(ErrorKind::request, "--for reads only programs for Linux",
                  "name the libraries instead, as in --run-only -c cublas,cudnn");
    need(Question::binaries);
    const bool builds = asks_for_a_build();
    if (asked_.means_torch() && !builds) take_torchs_line();
    const auto is_answered = [&](Question question) {
      return facts_.found.answered.contains(question);
    };
    if (!std::ranges::all_of(result_.questions, is_answered)) return std::move(result_);

    const auto& loads = result_.loads.emplace(
        detect::weigh_loads(*facts_.found.binaries, load_settings(facts_, asked_, platform_)));
    refuse_other_majors(loads);
    refuse_crossed_bounds(loads);
    add_components(loads);
    choose_subset(builds, loads);
    choose_release(loads);
    add_remarks(loads);
    return std::move(result_);
  }

 private:
  using Level = Remark::Level;
  using Release = project::Release;

  void need(Question question) { result_.questions.push_back(question); }
  void remark(Level level, std::string text) {
    result_.remarks.push_back({level, std::move(text)});
  }

  bool asks_for_a_build() const {
    const auto is_for_builds = [](const std::string& stem) {
      return !cuda::is_of_use_in(Subset::run_only, stem);
    };
    return asked_.detect || std::ranges::any_of(cuda::stems_of(asked_.names()), is_for_builds);
  }

  // The toolkit that "torch" means is one for building.
  void take_torchs_line() {
    need(Question::torch);
    const auto& torch = facts_.found.torch;
    asked_.cuda = torch && torch->cuda ? std::optional(Release::of(*torch->cuda)) : std::nullopt;
  }

  bool is_named(const std::string& stem) const {
    return cuda::stems_of(asked_.names()).contains(stem);
  }

  void add_components(const detect::Loads& loads) {
    auto needed = loads.needed;
    if (!is_on(facts_.settings.subsets, Subset::run_only)) {
      if (!loads.needs_headers.empty()) needed.emplace("cudart", loads.needs_headers);
      needed.insert(loads.compiles_with.begin(), loads.compiles_with.end());
    }
    for (const auto& [name, place] : needed) {
      if (is_named(name)) continue;
      asked_.components.push_back(name);
      asked_.detected.emplace(name, place);
    }
    // The lock remembers what they needed where they were there.
    if (!facts_.found.missing_programs.empty() && facts_.lock)
      std::ranges::copy(facts_.lock->request.components, std::back_inserter(asked_.components));
    // Without a list, these would add to the default set.
    std::ranges::move(std::exchange(asked_.with, {}), std::back_inserter(asked_.components));
    result_.needs_no_component = asked_.components.empty() && !asked_.detect;
  }

  void choose_subset(bool builds, const detect::Loads& loads) {
    // A project's subset is for its builds, and says nothing of a program that a flag names.
    auto& switches = result_.switches;
    switches = facts_.settings.subsets;
    if (facts_.settings.programs.empty()) switches = switches_over(switches, facts_.file.subsets);
    if (!switches.contains(Subset::run_only)) {
      // Stubs cannot be run, so link-only is not enough either.
      const bool needs_slim =
          subset_of(switches) != Subset::all || (!builds && compiles_as_it_runs(loads));
      if (needs_slim)
        switches = {{Subset::slim, true}};
      else if (!builds)
        switches[Subset::run_only] = true;
    }

    // A build needs their headers, and so their archives.
    if (builds) return;
    for (const auto& stem : loads.present) {
      if (stem != "cudart" && !is_named(stem)) asked_.without.push_back(stem);
    }
  }

  void choose_release(const detect::Loads& loads) {
    if (named_major(asked_) || asked_.means_torch()) return;
    if (loads.major == locked_major(facts_) && loads.major && !loads.line) {
      asked_.cuda.reset();
      return;
    }
    if (!result_.needs_no_component && platform_ == facts_.machine) need(Question::driver);
    if (loads.major) {
      asked_.cuda = Release::of(loads.line.value_or(cuda::Version::of({*loads.major})));
    } else if (!asked_.cuda && !asked_.detect) {
      asked_.cuda = Release();
    }
  }

  std::string what_is_named() const {
    const auto& programs =
        facts_.settings.programs.empty() ? facts_.file.programs : facts_.settings.programs;
    return programs.size() == 1 ? in_quotes(programs.front()) : "what --for names";
  }

  void say_what_is_not_understood(Level level, const detect::Loads& loads) {
    if (loads.not_understood.empty()) return;
    remark(level,
           fmt::format("{} uses the NVIDIA driver, and does not say which CUDA libraries it loads; "
                       "name any with --with, or leave out --for so that they arrive as it runs",
                       loads.not_understood));
  }

  void say_that_nothing_is_needed(const detect::Loads& loads) {
    const bool has_choices = !asked_.without.empty() || !asked_.components.empty();
    std::string needs = "no CUDA library";
    if (loads.uses_driver) needs = "only the NVIDIA driver, as far as its files show";
    if (has_choices) needs += ", but for the libraries that you took or left out";
    remark(Level::outcome, what_is_named() + " needs " + needs);
    if (!has_choices)
      remark(Level::hint,
             "if it finds libraries of its own through LD_LIBRARY_PATH or a .pth file, "
             "give --for their folder too");
  }

  void remark_on_the_outcome(const detect::Loads& loads) {
    Strings told;
    for (const auto& [name, place] : loads.needed)
      told.push_back(fmt::format("{} ({})", name, name_of(place)));
    if (!told.empty())
      remark(Level::note, "the programs load " + join(told, ", "));
    else if (!loads.folders.empty())
      remark(Level::note, what_is_named() + " has every CUDA library that it loads");
    else if (asked_.detected.contains("nvcc"))
      remark(Level::note, loads.needs_compiler + " runs nvcc, so that is taken");
    else if (loads.suggested.empty() && loads.compiles_with.empty() &&
             facts_.found.missing_programs.empty() && loads.not_understood.empty())
      say_that_nothing_is_needed(loads);
    const bool has_found_nothing =
        told.empty() && loads.folders.empty() && loads.compiles_with.empty();
    say_what_is_not_understood(has_found_nothing ? Level::warning : Level::hint, loads);
    if (asked_.detected.contains("cudart") && !loads.needs_headers.empty())
      remark(Level::note,
             loads.needs_headers + " compiles kernels as it runs, so the headers are kept too");
  }

  void add_remarks(const detect::Loads& loads) {
    remark_on_the_outcome(loads);
    for (const auto& path : facts_.found.missing_programs)
      remark(Level::warning,
             fmt::format("minictk.toml says for = {}, which is not there yet", in_quotes(path)));
    // A wheel comes before the toolkit, so no download would help.
    for (const auto& [lack, place] : loads.outdated_wheels)
      remark(Level::warning, fmt::format("{} requires {}; upgrade that wheel, or uninstall it",
                                         name_of(place), lack));
    for (const auto& what : facts_.found.binaries->unread)
      remark(Level::warning, "--for could not read " + what);
    for (const auto& [stem, place] : loads.suggested) {
      if (!is_named(stem) && std::ranges::count(asked_.components, stem, cuda::component_stem) == 0)
        remark(Level::hint,
               fmt::format("{} may load {}; add it with --with {}", name_of(place), stem, stem));
    }
    for (const auto& [name, place] : loads.outsiders)
      remark(Level::hint, fmt::format("{} loads {}, which minictk cannot fetch; {}", name_of(place),
                                      name, cuda::find_outsider(name)->where_to_get));
  }

  const Facts& facts_;
  cuda::Platform platform_;
  ForPrograms result_;
  project::Spec& asked_ = result_.asked;
};

}  // namespace

detect::LoadSettings load_settings(const Facts& facts, const project::Spec& asked,
                                   const cuda::Platform& platform) {
  detect::LoadSettings settings{architecture_of(platform), facts.found.current_folder,
                                named_major(asked), locked_major(facts)};
  if (const auto& driver = facts.found.driver; driver && !settings.preferred_major)
    settings.preferred_major = driver->cuda[0];
  const auto left_out = cuda::stems_of(asked.without);
  settings.left_out.assign(left_out.begin(), left_out.end());
  for (const auto& name : asked.names()) {
    const auto product = cuda::WantedProduct::parse(name);
    if (product && product->version.size() > 0)
      settings.versioned.push_back(product->product->name());
  }
  return settings;
}

bool names_programs(const Facts& facts) {
  // A list of components on the command line replaces all that the project file chooses.
  return !facts.settings.programs.empty() ||
         (!facts.file.programs.empty() && facts.settings.components.empty());
}

ForPrograms weigh_programs(const Facts& facts, project::Spec asked,
                           const cuda::Platform& platform) {
  return ProgramDecider(facts, std::move(asked), platform).run();
}

}  // namespace minictk::select
