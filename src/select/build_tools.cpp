#include "minictk/select/build_tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/install/installer.hpp"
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

std::string tool_in(const std::string& name) { return name.substr(0, name.find('@')); }

// Beside the hook, where no command removes it.
Path folder_of_scripts(const store::Cache& cache, const std::string& name) {
  return cache.hooks() / replace_all(name, "@", "-");
}

// Nothing if they cannot be written.
std::optional<Path> write_scripts(const store::Cache& cache, const std::string& name) {
  auto folder = folder_of_scripts(cache, name) / "bin";

  try {
    for (const auto& program : split(cuda::build_tool_with(tool_in(name))->programs, " ")) {
      const auto text = std::string(toolkit::script_that_finds_itself) +
                        replace_all(replace_all(script_body, "@PROGRAM@", program), "@NAME@", name);
      if (os::read_file(folder / program) == text) continue;
      os::make_folders(folder);
      const os::Scratch next(folder / program);
      os::File::create(next.path(), {.executable = true}).write(0, text);
      os::rename(next.path(), folder / program);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return folder;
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

std::string cmake_for(Context& context, const os::Variables& own) {
  const auto& found = context.decision().facts.found;
  auto sources =
      found.top.value_or(context.decision().facts.project_folder.value_or(os::absolute(".")));
  for (const auto& build : builds_in(context.settings().command)) {
    if (build.tool == Build::Tool::cmake_configure) sources = os::absolute(build.input);
  }
  const auto project = detect::read_cmake_project(sources);
  const auto program = os::find_program("cmake", own);
  if (program && !project.least_cmake) return "";
  const auto version = program ? version_of_cmake(*program, own, context.cache()) : std::nullopt;
  // One that gives no version is the user's business.
  return program && !version
             ? ""
             : cmake_to_supply(version, project, found.detection.has_old_cmake_file);
}

}  // namespace

std::string cmake_to_supply(const std::optional<cuda::Version>& own,
                            const detect::CMakeProject& project, bool has_old_vendored_file) {
  const auto least = project.least_cmake.value_or(cuda::Version());
  const bool is_new_enough = own && *own >= least;
  if (least[0] >= 4) return is_new_enough ? "" : "cmake@" + least.line().label();
  if (is_new_enough && ((*own)[0] < 4 || !project.is_too_old_for_cmake_4)) return "";
  return project.is_too_old_for_cmake_4 || has_old_vendored_file ? "cmake@3" : "cmake";
}

BuildTools build_tools_for(Context& context, const os::Variables& own) {
  const auto cache = context.cache();
  const bool may_download = may_ask_conda_forge(context.decision());
  if (!source::conda::compiler_platform(context.machine()) ||
      (!may_download && !os::is_visible(cache.hooks())))
    return {};
  Strings names{cmake_for(context, own)};
  for (const auto* name : {"make", "ninja"})
    names.emplace_back(os::find_program(name, own) ? "" : name);
  BuildTools tools;
  for (const auto& name : names) {
    if (name.empty() ||
        (!may_download && !os::exists(folder_of_scripts(cache, name) / link_to_tool)))
      continue;
    if (const auto folder = write_scripts(cache, name)) tools.folders.push_back(folder->text());
    if (tool_in(name) == "cmake") tools.certificates = os::certificate_bundle();
  }
  return tools;
}

bool is_build_tool(const std::string& name) {
  return name == "make" || name == "ninja" || name == "cmake" ||
         (name.starts_with("cmake@") && cuda::Version::parse(name.substr(6)));
}

Path supply_build_tool(Context& context, const std::string& name) {
  const auto cache = context.cache();
  const auto folder = folder_of_scripts(cache, name);
  const auto& row = *cuda::build_tool_with(tool_in(name));
  const auto turn = os::Lock::wait(cache.lock(name), os::Lock::Mode::exclusive,
                                   "another minictk that is fetching " + name, context.progress());
  const auto present =
      toolkit::Toolkit::open(os::real_path(folder / link_to_tool).value_or(folder));
  const auto platform =
      source::conda::compiler_platform(context.machine()).value_or(context.machine());
  const auto spec = replace_all(name, "@", name == "cmake@3" ? "=" : ">=");
  const auto tree =
      present ? present->tree : context.sources().channel().build_tool(row, platform, spec);
  auto root = install::Installer(install::Place(), context.supply(true)).install(tree).root;
  write_scripts(cache, name);
  os::replace_symlink(fmt::format("../../{}/{}", cache.toolkits().name(), root.name()),
                      folder / link_to_tool);
  return root;
}

}  // namespace minictk::select
