#include "minictk/check/cmake_folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "minictk/base/limits.hpp"
#include "minictk/check/cmake_presets.hpp"
#include "minictk/detect/cmake_cache.hpp"
#include "minictk/host/cuda_finder.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/dry_run.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::check {
namespace {

using detect::cache_entry;
using detect::rest_of_line;

constexpr std::size_t most_names = 200;
constexpr std::array toolkit_entries = {"CMAKE_CUDA_COMPILER", "CUDAToolkit_BIN_DIR",
                                        "CUDA_TOOLKIT_ROOT_DIR"};

std::optional<std::string> other_root(const std::string& cache, const Path& root) {
  const auto ours = (os::real_path(root).value_or(root) / "").text();
  for (const std::string name : toolkit_entries) {
    auto value = cache_entry(cache, name);
    if (!contains(value, "/") ||
        (name == "CMAKE_CUDA_COMPILER" && !name_of(value).starts_with("nvcc")))
      continue;
    const auto path = os::absolute(value);
    const auto is_ours = [&](const Path& folder) { return (folder / "").text().starts_with(ours); };
    if (!is_ours(os::real_path(path).value_or(path)) &&
        !(path / "").text().starts_with((root / "").text()))
      return value;
  }
  return std::nullopt;
}

std::optional<std::string> other_release(const Path& folder, const std::string& cache,
                                         const cuda::Version& cuda) {
  // The first is as "[/cuda/include][v12.9.86()]".
  auto words = split(cache_entry(cache, "FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit"), "[]v(");
  const auto cmake = fmt::format("{}.{}.", cache_entry(cache, "CMAKE_CACHE_MAJOR_VERSION"),
                                 cache_entry(cache, "CMAKE_CACHE_MINOR_VERSION"));
  for (const auto& name : os::list_folder(folder / "CMakeFiles")) {
    if (cmake != ".." && !name.starts_with(cmake)) continue;
    const auto text = os::read_file(folder / "CMakeFiles" / name / "CMakeCUDACompiler.cmake",
                                    limits::source_bytes)
                          .value_or("");
    if (contains(rest_of_line(text, "set(CMAKE_CUDA_COMPILER_ID "), "Clang")) continue;
    for (auto& word : split(rest_of_line(text, "set(CMAKE_CUDA_COMPILER_VERSION "), "\")"))
      words.push_back(std::move(word));
  }
  for (const auto& word : words) {
    const auto version = cuda::Version::parse(word);
    if (version && version->size() == 3 && version->line() != cuda.line())
      return "CUDA " + version->line().label();
  }
  return std::nullopt;
}

// CMake reads LDFLAGS at the first configure alone.
bool misses_the_stubs(const std::string& cache, const cuda::Tree& tree) {
  const bool uses_cuda = std::ranges::any_of(
      toolkit_entries, [&](const char* name) { return !cache_entry(cache, name).empty(); });
  return uses_cuda && tree.has_only_stubs() && !tree.platform.is_windows() &&
         !contains(cache_entry(cache, "CMAKE_EXE_LINKER_FLAGS"), toolkit::link_stubs_folder);
}

Strings names_in(const Path& folder) {
  try {
    return os::list_folder(folder);
  } catch (const Error&) {
    return {};
  }
}

std::vector<Path> folders_nearby() {
  const auto start = os::absolute(".");
  std::vector<Path> folders{start};
  for (const auto& parent : {start, start / "build", start / "out/build"}) {
    const auto names = names_in(parent);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (i < most_names || contains(names[i], "build")) folders.push_back(parent / names[i]);
    }
  }
  return folders;
}

std::set<std::string> names_of(const cuda::ArchitectureList& list, const cuda::Version& release) {
  std::set<std::string> names;
  for (const auto& architecture : list.in(release)) names.insert(architecture.name());
  return names;
}

class FolderJudge {
 public:
  FolderJudge(const toolkit::Toolkit& toolkit, const select::Decision& decision)
      : toolkit_(toolkit), decision_(decision) {}

  // `build` is null if the command may not build there.
  void add_finding(const Path& folder, const select::Build* build, cuda::Findings& findings) {
    try {
      if (auto finding = judge(folder, build)) findings.push_back(std::move(*finding));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nor can CMake read that folder.
    }
  }

 private:
  std::optional<cuda::Finding> judge(const Path& folder, const select::Build* build) {
    const auto file = folder / "CMakeCache.txt";
    if (os::info(file).value_or(os::FileInfo()).type != os::FileInfo::Type::file)
      return std::nullopt;
    const auto cache = os::read_file(file, limits::document_bytes).value_or("");
    const auto finding = [&](const std::string& problem, bool is_wrong,
                             const std::string& other_fix = "remove it") {
      const bool is_mismatch = is_wrong && build != nullptr;
      return cuda::Finding{"cmake",
                           {os::native(folder) + " was configured " + problem,
                            "configure it again with `cmake --fresh`, or " + other_fix},
                           is_mismatch,
                           is_mismatch};
    };
    const auto& tree = toolkit_.tree;
    const auto root = other_root(cache, toolkit_.root);
    auto release = other_release(folder, cache, tree.version);
    const auto there = root ? finder_.find(*root) : std::nullopt;
    if (there && there->is_other_than(tree.version)) release = there->title();
    if (root || release) {
      const auto what = root ? in_quotes(*root) + (release ? " of " + *release : "")
                             : in_quotes(release.value_or(""));
      return finding(fmt::format("with {}, which CMake will mix with this toolkit", what),
                     release.has_value(),
                     release ? replace_all(*release, "CUDA", "use --cuda") : "remove it");
    }
    if (const auto other = other_architectures(cache, build))
      return finding(fmt::format("for the architectures {}, and not for {}", in_quotes(*other),
                                 decision_.spec.arch.spelling),
                     true, "set CMAKE_CUDA_ARCHITECTURES there");
    if (misses_the_stubs(cache, tree))
      return finding(
          "without this toolkit's LDFLAGS, so no program links over a library that uses a stub",
          false, "add $LDFLAGS to CMAKE_EXE_LINKER_FLAGS");
    return std::nullopt;
  }

  std::optional<std::string> other_architectures(const std::string& cache,
                                                 const select::Build* build) const {
    const auto& tree = toolkit_.tree;
    const auto asked = names_of(decision_.architectures(tree.platform), tree.version);
    const auto text = cache_entry(cache, "CMAKE_CUDA_ARCHITECTURES");
    const auto configured = names_of(cuda::ArchitectureList::parse_leniently(text), tree.version);
    const bool sets_them = build != nullptr && (build->has_word("-DCMAKE_CUDA_ARCH") ||
                                                build->has_word("CMAKE_CUDA_ARCH"));
    return asked.empty() || configured.empty() || asked == configured || sets_them
               ? std::nullopt
               : std::optional(text);
  }

  const toolkit::Toolkit& toolkit_;
  const select::Decision& decision_;
  host::CudaFinder finder_;
};

Path folder_of_build(const select::Build& build) {
  try {
    const bool builds = build.tool == select::Build::Tool::cmake_build;
    const auto folder = build.preset.empty()
                            ? std::nullopt
                            : folder_of_preset(os::absolute(builds ? build.start : build.input),
                                               build.preset, builds);
    if (folder) return *folder;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): CMake names a preset's fault.
  }
  // `cmake build` configures that folder again.
  const auto input = os::absolute(build.input.empty() ? build.folder : build.input);
  const bool is_configured = build.tool == select::Build::Tool::cmake_configure &&
                             !build.has_word("-B") && os::is_visible(input / "CMakeCache.txt");
  return is_configured ? input : os::absolute(build.folder);
}

cuda::Findings judge_builds(FolderJudge& judge, const std::vector<select::Build>& builds) {
  using Tool = select::Build::Tool;
  cuda::Findings findings;
  std::set<std::string> seen;
  for (const auto& build : builds) {
    const auto folder = folder_of_build(build);
    // With any of these, CMake forgets what it has found.
    const bool starts_anew = build.configures_anew() || build.has_word("-DCMAKE_CUDA_COMPILER=") ||
                             build.has_word("-DCMAKE_CUDA_COMPILER:");
    if (build.tool != Tool::compiler && seen.insert(folder.text()).second && !starts_anew)
      judge.add_finding(folder, &build, findings);
  }
  return findings;
}

}  // namespace

cuda::Findings find_stale_cmake_folders(const toolkit::Toolkit& toolkit,
                                        const select::Decision& decision, const Strings& command,
                                        const os::Variables& exported) {
  if (!toolkit.tree.is_for_builds()) return {};
  FolderJudge judge(toolkit, decision);
  const auto builds = select::builds_in(command);
  // A script, or a Makefile that is not CMake's, may build in any folder.
  const auto is_wrapper = [](const select::Build& build) {
    return build.tool == select::Build::Tool::make && build.folder == "." &&
           !os::is_visible(os::absolute("CMakeCache.txt"));
  };
  if (!std::ranges::all_of(builds, is_wrapper)) return judge_builds(judge, builds);

  cuda::Findings nearby;
  for (const auto& folder : folders_nearby()) judge.add_finding(folder, nullptr, nearby);
  if (nearby.empty() || builds.empty() || os::is_windows || decision.facts.settings.allow_mismatch)
    return nearby;
  auto of_recipes = select::builds_of_recipes(builds.front(), exported);
  std::erase_if(of_recipes, [](const select::Build& build) {
    return build.tool == select::Build::Tool::compiler;
  });
  return of_recipes.empty() ? nearby : judge_builds(judge, of_recipes);
}

}  // namespace minictk::check
