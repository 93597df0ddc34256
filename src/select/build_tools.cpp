#include "minictk/select/build_tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/detect/cmake_cache.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/install/installer.hpp"
#include "minictk/install/use_marks.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/compiler_policy.hpp"
#include "minictk/source/conda/compiler.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::select {
namespace {

constexpr auto link_to_tool = "fetched";

// It also runs with no exports, since CMake remembers its path.
constexpr std::string_view script_body = R"(tool=${self%/*}/../fetched/bin/@PROGRAM@
[ -x "$tool" ] ||
  "${MINICTK_ACTIVE_PROGRAM:-minictk}" supply @NAME@ --cache-dir "${self%/*}/../../.." >/dev/null || exit 127
exec "$tool" "$@"
)";

// Beside the hook, where no command removes it.
std::string folder_of_scripts(const WantedTool& tool) { return replace_all(tool.name(), "@", "-"); }

// Nothing if they cannot be written.
std::optional<Path> write_scripts(const store::Cache& cache, const WantedTool& tool) {
  const auto folder = folder_of_scripts(tool) + "/bin/";
  for (const auto& program : split(tool.row->programs, " ")) {
    const auto text =
        std::string(toolkit::script_that_finds_itself) +
        replace_all(replace_all(script_body, "@PROGRAM@", program), "@NAME@", tool.name());
    if (!cache.put_among_hooks(folder + program, text, true)) return std::nullopt;
  }
  return cache.hooks() / folder_of_scripts(tool) / "bin";
}

Path link_of(const store::Cache& cache, const WantedTool& tool) {
  return cache.hooks() / folder_of_scripts(tool) / link_to_tool;
}

std::optional<toolkit::Toolkit> open_fetched(const store::Cache& cache, const WantedTool& tool) {
  const auto root = os::real_path(link_of(cache, tool));
  return root ? toolkit::Toolkit::open(cache.toolkits() / root->name()) : std::nullopt;
}

std::optional<cuda::Version> version_of_cmake(const Path& program, const os::Variables& variables,
                                              const store::Cache& cache) {
  const auto memo = store::Cache::memo_for(
      "compilers", fmt::format("{} {}", program.text(),
                               os::info_behind(program).value_or(os::FileInfo()).change_time));
  auto banner = cache.recall(memo);
  if (!banner)
    cache.remember(memo,
                   banner.emplace(os::capture({program.text(), "--version"}, variables).output));
  const auto words = split(*banner, " \n-");
  return words.size() > 2 ? cuda::Version::parse(words[2]) : std::nullopt;
}

// A folder that CMake has configured stands for its sources.
Path sources_behind(const Path& folder) {
  if (os::is_visible(folder / "CMakeLists.txt")) return folder;
  const auto sources =
      detect::cache_entry(detect::read_source(folder / "CMakeCache.txt"), "CMAKE_HOME_DIRECTORY");
  return sources.empty() ? folder : os::absolute(sources);
}

std::optional<WantedTool> cmake_for(Context& context, const os::Variables& own) {
  const auto& found = context.decision().facts.found;
  auto sources =
      found.top.value_or(context.decision().facts.project_folder.value_or(os::absolute(".")));
  // A script may configure a subfolder.
  if (const auto& subfolder = found.detection.most_demanding_cmake_project;
      !subfolder.empty() && !os::is_visible(sources / "CMakeLists.txt"))
    sources = sources / subfolder;
  for (const auto& build : builds_in(context.settings().command)) {
    if (build.tool == Build::Tool::cmake_configure) sources = os::absolute(build.input);
  }
  const auto project = detect::read_cmake_project(sources_behind(sources));
  const auto program = os::find_program("cmake", own);
  if (program && !project.least_cmake) return std::nullopt;
  const auto version = program ? version_of_cmake(*program, own, context.cache()) : std::nullopt;
  // One that gives no version is the user's business.
  return program && !version
             ? std::nullopt
             : cmake_to_supply(version, project, found.detection.has_old_cmake_file);
}

}  // namespace

std::optional<WantedTool> WantedTool::parse(const std::string& name) {
  const auto at = name.find('@');
  const auto* row = cuda::build_tool_with(name.substr(0, at));
  if (row == nullptr || row->name != name.substr(0, at)) return std::nullopt;
  if (at == std::string::npos) return WantedTool{row};
  const auto version = cuda::Version::parse(name.substr(at + 1));
  return version && row->kind == cuda::TreeKind::cmake ? std::optional(WantedTool{row, version})
                                                       : std::nullopt;
}

std::string WantedTool::name() const {
  return std::string(row->name) + (version ? "@" + version->label() : "");
}

std::string WantedTool::conda_spec() const {
  return replace_all(name(), "@", version && version->size() == 1 ? "=" : ">=");
}

std::optional<WantedTool> cmake_to_supply(const std::optional<cuda::Version>& own,
                                          const detect::CMakeProject& project,
                                          bool has_old_vendored_file) {
  const auto least = project.least_cmake.value_or(cuda::Version());
  const bool refuses_own = own && (*own)[0] >= 4 && least[0] < 4 && project.is_too_old_for_cmake_4;
  if (own && *own >= least && !refuses_own) return std::nullopt;

  WantedTool cmake{cuda::build_tool_with("cmake")};
  if (least[0] >= 4)
    cmake.version = least.line();
  else if (project.is_too_old_for_cmake_4 || has_old_vendored_file)
    cmake.version = cuda::Version::of({3});
  return cmake;
}

BuildTools build_tools_for(Context& context, const os::Variables& own) {
  const auto cache = context.cache();
  const bool may_download = may_ask_conda_forge(context.decision());
  if (!source::conda::compiler_platform(context.machine()) ||
      (!may_download && !os::is_visible(cache.hooks())))
    return {};

  std::vector<WantedTool> wanted;
  if (const auto cmake = cmake_for(context, own)) wanted.push_back(*cmake);
  for (const auto* name : {"make", "ninja"}) {
    if (!os::find_program(name, own)) wanted.push_back({cuda::build_tool_with(name)});
  }

  BuildTools tools;
  for (const auto& tool : wanted) {
    auto fetched = open_fetched(cache, tool);
    if (!may_download && !fetched) continue;
    if (const auto folder = write_scripts(cache, tool)) tools.folders.push_back(folder->text());
    if (tool.row->kind == cuda::TreeKind::cmake) tools.certificates = os::certificate_bundle();
    if (!fetched) continue;
    fetched->in_use =
        install::UseMarks(fetched->root, install::Place::Kind::cache, cache, context.progress())
            .mark();
    tools.fetched.push_back(std::move(*fetched));
  }
  return tools;
}

Path supply_build_tool(Context& context, const WantedTool& tool) {
  const auto cache = context.cache();
  const auto turn =
      os::Lock::wait(cache.lock(tool.name()), os::Lock::Mode::exclusive,
                     "another minictk that is fetching " + tool.name(), context.progress());
  const auto present = open_fetched(cache, tool);
  const auto platform =
      source::conda::compiler_platform(context.machine()).value_or(context.machine());
  const auto tree =
      present ? present->tree
              : context.sources().channel().build_tool(*tool.row, platform, tool.conda_spec());
  auto root = install::Installer(install::Place(), context.supply(true)).install(tree).root;
  write_scripts(cache, tool);
  os::replace_symlink(fmt::format("../../{}/{}", cache.toolkits().name(), root.name()),
                      link_of(cache, tool));
  return root;
}

bool has_fetched(const store::Cache& cache, const cuda::ToolRow& tool) {
  return std::ranges::any_of(os::list_folder(cache.hooks()), [&](const std::string& name) {
    return name.starts_with(tool.name) && os::is_visible(cache.hooks() / name / link_to_tool);
  });
}

}  // namespace minictk::select
