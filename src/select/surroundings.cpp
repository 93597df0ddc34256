#include "minictk/select/surroundings.hpp"

#include <fmt/format.h>

#include "minictk/cuda/on_demand.hpp"
#include "minictk/detect/detect.hpp"
#include "minictk/host/cuda_finder.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/carried.hpp"
#include "minictk/select/cmake_defaults.hpp"
#include "minictk/select/fixed_paths.hpp"
#include "minictk/select/guards.hpp"
#include "minictk/select/older_libstdcxx.hpp"
#include "minictk/select/on_demand.hpp"
#include "minictk/select/place.hpp"
#include "minictk/select/switches.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using toolkit::Toolkit;

template <class List>
void append(List& list, const List& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Of every Makefile that a command here may come to read.
detect::FixedPaths paths_of_project(const Facts& facts) {
  const auto here = os::absolute(".");
  auto paths = detect::find_fixed_paths(here);
  const auto top = facts.found.top.value_or(facts.project_folder.value_or(here));
  auto others = top == here ? detect::FixedPaths() : detect::find_fixed_paths(top);
  for (const auto& file : facts.found.detection.makefiles)
    append(others, detect::find_fixed_paths(top, file));
  for (auto& fixed : others) fixed.is_certain = false;
  append(paths, others);
  return paths;
}

detect::FixedPaths as_fixed_paths(const detect::Places& roots) {
  detect::FixedPaths paths;
  for (const auto& [root, place] : roots) paths.push_back({root, place});
  return paths;
}

detect::FixedPaths paths_used_by(const Build& build) {
  if (build.tool == Build::Tool::make) {
    auto paths = detect::find_fixed_paths(os::absolute(build.folder), build.input);
    // The command's own MAKEFLAGS may have lost the overrides.
    if (build.variables.contains("MAKEFLAGS")) {
      for (auto& fixed : paths) fixed.variable.clear();
    }
    return paths;
  }
  if (build.tool != Build::Tool::cmake_configure) return {};
  return as_fixed_paths(
      detect::read_cmake_project(os::absolute(build.input), switches_of(build)).fixed_roots);
}

bool is_in_cmake_project(const Facts& facts) {
  const auto here = os::absolute(".");
  return os::is_visible(here / "CMakeLists.txt") || os::is_visible(here / "CMakeCache.txt") ||
         (facts.project_folder && os::is_visible(*facts.project_folder / "CMakeLists.txt"));
}

class Surveyor {
 public:
  Surveyor(Context& context, const Environment& environment, bool is_for_checks)
      : context_(context),
        decision_(context.decision()),
        toolkit_(environment.cuda),
        compiler_(environment.compiler),
        builds_(builds_in(context.settings().command)),
        is_for_checks_(is_for_checks) {}

  Surveyed run() {
    const auto& tree = toolkit_.tree;
    const bool is_cmake_project = is_in_cmake_project(decision_.facts);
    const bool cmake_may_ask = !is_for_checks_ && may_meet_cmake(decision_, tree, is_cmake_project);
    const bool needs_gpu =
        tree.is_beside_torch || decision_.builds_against_torch() || cmake_may_ask;
    around_.variables = toolkit::without_activation(context_.variables());
    around_.has_gpu = needs_gpu && context_.has_gpu();
    around_.has_driver = context_.settings().stubs && host::has_gpu_device();
    around_.has_users_libraries = toolkit_.has_users_libraries();
    if (tree.kind == cuda::TreeKind::empty) return std::move(result_);

    const bool builds_here =
        tree.is_for_builds() && tree.platform == context_.machine() && !os::is_windows;
    if (builds_here && !is_for_checks_)
      around_.build_tools = build_tools_for(context_, around_.variables);
    around_.replaces_native =
        cmake_may_ask && (!around_.has_gpu || !decision_.spec.arch.is_empty());
    // minictk's own checks download no library.
    if (!is_for_checks_) prepare_hook();
    if (around_.replaces_native && !os::is_windows) prepare_cmake(is_cmake_project);
    look_for_wheels();
    if (builds_here && !is_for_checks_) look_at_pythons_libstdcxx();
    if (decision_.loads) around_.python_has_ptxas |= contains(decision_.loads->present, "nvcc");
    if (!context_.settings().allow_mismatch) look_for_other_cuda();
    if (tree.is_for_builds() && !os::is_windows) look_for_fixed_paths();
    if (tree.is_for_builds() && os::is_windows) export_what_makefiles_leave_open();
    return std::move(result_);
  }

 private:
  void prepare_hook() {
    const auto& tree = toolkit_.tree;
    // A complete toolkit may stand in for one on demand, as after `restore`.
    const bool watches = tree.is_on_demand || decision_.is_on_demand;
    if (watches) around_.hook = context_.hook();
    around_.hook_watches_libraries = around_.hook.has_value();
    if (!around_.hook && around_.build_tools.folders.empty()) return;
    around_.for_hook = variables_for_hook(
        context_, tree.version,
        around_.hook ? cuda::libraries_to_watch(tree, decision_.spec.without) : Strings());
  }

  void prepare_cmake(bool is_cmake_project) {
    const auto file = write_initial_cache(context_.cache(), !decision_.spec.arch.is_empty());
    if (!file) return;
    around_.for_hook["MINICTK_ACTIVE_CMAKE_OPTION"] = "-C" + file->text();
    if (!around_.hook && is_hook_worth_it_for_cmake(context_.settings().command, toolkit_.tree,
                                                    find_place(context_), is_cmake_project))
      around_.hook = context_.hook();
    if (!around_.hook && has_cmake())
      around_.cmake_launcher = write_cmake_launcher(context_.cache());
  }

  bool has_cmake() const {
    const auto supplies_it = [](const Path& folder) { return os::is_visible(folder / "cmake"); };
    return os::find_program("cmake", around_.variables) ||
           std::ranges::any_of(around_.build_tools.folders, supplies_it, os::absolute);
  }

  void add_wheels_in(const Path& site) {
    if (!os::is_visible(site / "nvidia")) return;
    around_.python_has_ptxas |=
        std::ranges::any_of(os::list_folder(site / "nvidia"), [&](const std::string& name) {
          return !toolkit_.tree.has("nvcc") && os::is_visible(site / "nvidia" / name / "bin/ptxas");
        });
    for (const auto& folder : source::wheel_library_folders(site, toolkit_.tree.version[0]))
      around_.wheel_folders.push_back(folder.text());
  }

  void look_for_wheels() {
    if (const auto site = source::site_of(toolkit_.tree)) {
      add_wheels_in(*site);
      const auto is_runtime = [](const std::string& name) { return name.starts_with("libcudart"); };
      around_.torch_has_own_runtime =
          std::ranges::any_of(os::list_folder(*site / "torch/lib"), is_runtime);
      return;
    }
    // --for has found the very folders that its programs load from.
    if (is_for_checks_ || os::is_windows || toolkit_.tree.is_beside_torch || decision_.loads)
      return;
    const auto& sites = context_.python_sites();
    const auto has_wheels = [](const Path& site) { return os::is_visible(site / "nvidia"); };
    // direnv runs `env` unasked, in a project that may just have been cloned.
    if (std::ranges::none_of(sites, has_wheels) ||
        (context_.settings().command.empty() && context_.python().has_come_with_project))
      return;
    for (const auto& site : sites) add_wheels_in(site);
  }

  // Not for a plain C++ build, which may link the system's libraries. Those need the newer one.
  void look_at_pythons_libstdcxx() {
    const auto& own = around_.variables;
    const bool is_plain =
        std::ranges::any_of(builds_, [](const Build& build) { return !build.has_word("-shared"); });
    if (is_plain || compiler_.compiler.path.text().empty() ||
        (own.get("CONDA_PREFIX").empty() && own.get("VIRTUAL_ENV").empty()))
      return;
    if (const auto environment = context_.python().environment)
      around_.older_libstdcxx =
          link_to_older_libstdcxx(*environment, compiler_.compiler, own, context_.cache());
  }

  void look_for_other_cuda() {
    around_.other_cuda = without_other_cuda(around_.variables, toolkit_, finder_.as_function());
    append(result_.findings, around_.other_cuda.findings);
    const auto& tree = toolkit_.tree;
    if (os::is_windows || !tree.is_for_builds() || tree.platform != context_.machine() ||
        tree.target)
      return;

    auto folders = around_.other_cuda.shared;
    for (const auto* name : {"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}) {
      auto entries = around_.variables.list(name);
      std::erase_if(entries,
                    [&](const std::string& entry) { return finder_.find(entry).has_value(); });
      append(folders, entries);
    }
    const auto guards = guards_for(toolkit_, folders, context_.cache(), finder_);
    around_.guards = guards.folder;
    result_.guarded = guards.stems;
    if (guards.folder || guards.stems.empty()) return;
    result_.findings.push_back(
        {"other-cuda",
         {"another CUDA on this machine would stand in for " + join(guards.stems, ", ") +
              ", and minictk may write nowhere to prevent that",
          "name a cache that you may write to, or add those that you use with --with"}});
  }

  void export_what_makefiles_leave_open() {
    around_.for_make = overrides_for(paths_of_project(decision_.facts), toolkit_.root,
                                     around_.variables, finder_.as_function());
    // nmake reads it too, in a syntax of its own.
    around_.for_make.erase("MAKEFLAGS");
    for (auto& [name, path] : around_.for_make) path = os::native(Path(path));
  }

  void look_for_fixed_paths() {
    const auto find = finder_.as_function();
    detect::FixedPaths paths;
    for (const auto& build : builds_) {
      const auto used = paths_used_by(build);
      append(result_.findings, judge_words(build.words, "the command", toolkit_, find));
      const bool is_make = build.tool == Build::Tool::make;
      auto findings = judge_fixed_paths(used, true, toolkit_, find);
      cuda::Findings doubtful;
      const auto is_mismatch = [&](const cuda::Finding& finding) {
        return is_make && finding.is_mismatch;
      };
      std::ranges::copy_if(findings, std::back_inserter(doubtful), is_mismatch);
      std::erase_if(findings, is_mismatch);
      append(result_.findings, findings);
      if (is_make && may_lead_to_another_cuda(used, toolkit_, find))
        result_.to_ask.push_back({build, used, std::move(doubtful)});
      append(paths, used);
    }
    const auto nearby = paths_of_project(decision_.facts);
    append(paths, nearby);
    auto cleaned = around_.variables;
    for (const auto& [name, value] : around_.other_cuda.rewritten) cleaned[name] = value;
    around_.for_make = overrides_for(paths, toolkit_.root, cleaned, find);
    if (!builds_.empty()) return;

    // Nothing says what this command builds. doctor is asked about this folder.
    const auto& found = decision_.facts.found;
    const bool has_scanned = found.answered.contains(Question::sources);
    if (!has_scanned && !is_for_checks_) return;
    append(result_.findings, judge_fixed_paths(nearby, false, toolkit_, find));
    const auto others =
        as_fixed_paths(has_scanned ? found.detection.fixed_roots
                                   : detect::scan_build_files(os::absolute(".")).fixed_roots);
    append(result_.findings, judge_fixed_paths(others, false, toolkit_, find));
  }

  Context& context_;
  const Decision& decision_;
  const Toolkit& toolkit_;
  const host::HostCompiler& compiler_;
  std::vector<Build> builds_;
  bool is_for_checks_;
  host::CudaFinder finder_;
  Surveyed result_;
  Surroundings& around_ = result_.around;
};

}  // namespace

Surveyed survey_this_machine(Context& context, const Environment& environment, bool is_for_checks) {
  return Surveyor(context, environment, is_for_checks).run();
}

Surroundings survey_for_another_machine(const Decision& decision, const Toolkit& toolkit,
                                        os::Variables variables) {
  Surroundings around{.audience = Audience::another_machine, .variables = std::move(variables)};
  const auto knows_nothing = [](const std::string&) { return std::nullopt; };
  if (toolkit.tree.is_for_builds())
    around.for_make = overrides_for(paths_of_project(decision.facts), toolkit.root,
                                    around.variables, knows_nothing);
  return around;
}

}  // namespace minictk::select
