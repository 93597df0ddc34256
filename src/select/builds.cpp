#include "minictk/select/builds.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "minictk/base/path.hpp"
#include "minictk/cuda/version.hpp"
#include "minictk/select/cmake_modes.hpp"

namespace minictk::select {
namespace {

using Tool = Build::Tool;

bool leaves_cmake_idle(const std::string& word) {
  static const auto modes = split(other_cmake_modes, " ");
  const auto is_named = [&](std::string_view mode) {
    return mode.ends_with('*') ? word.starts_with(mode.substr(0, mode.size() - 1)) : word == mode;
  };
  return word != "--build" && word != "--workflow" && std::ranges::any_of(modes, is_named);
}

std::optional<Build> cmake_in(const Strings& words, const std::string& here) {
  // What follows -- is for make or ninja.
  if (words.size() < 2 ||
      std::any_of(words.begin(), std::ranges::find(words, "--"), leaves_cmake_idle))
    return std::nullopt;
  Build build{.tool = Tool::cmake_build,
              .words = words,
              .start = here,
              .preset = value_of(words, "--preset", "--preset")};
  if (contains(words, "--build")) {
    build.folder = path_from(here, build.preset.empty() ? value_of(words, "--build") : "");
    return build;
  }
  auto sources = value_of(words, "-S");
  for (std::size_t i = 1; i < words.size() && sources.empty(); ++i) {
    const auto& before = words[i - 1];
    const bool is_a_value =
        before.starts_with('-') &&
        (before.size() == 2 ||
         contains({"--log-level", "--preset", "--toolchain", "--install-prefix"}, before));
    if (!words[i].starts_with('-') && !is_a_value) sources = words[i];
  }
  build.tool = Tool::cmake_configure;
  build.folder = path_from(here, value_of(words, "-B"));
  build.input = path_from(here, sources);
  if (build.has_word("-B")) build.preset.clear();
  return build;
}

std::optional<Build> build_of(const Strings& words, const std::string& here) {
  const auto program = program_of(words);
  if (program == "cmake") return cmake_in(words, here);
  if (program == "ninja")
    return Build{Tool::ninja, path_from(here, value_of(words, "-C")), "", words};
  if (program == "make" || program == "gmake")
    return Build{Tool::make, path_from(here, value_of(words, "-C", "--directory")),
                 value_of(words, "-f", "--file"), words, here};
  if (is_compiler(program)) return Build{Tool::compiler, here, "", words};
  return std::nullopt;
}

bool only_tidies(const std::string& word) {
  return !word.starts_with('-') && word.ends_with("clean");
}

bool builds_nothing(const Build& build) {
  const auto is_goal = [&](const std::string& word) {
    return !word.starts_with('-') && !contains(word, "=") && !parse_number(word) &&
           !only_tidies(word) && !build.folder.ends_with(word) && word != build.input;
  };
  if (build.tool == Tool::compiler || build.tool == Tool::cmake_configure) return false;
  return build.has_word("--version") || build.has_word("--dry-run") ||
         contains(build.words, "-n") ||
         (std::ranges::any_of(build.words, only_tidies) &&
          std::none_of(build.words.begin() + 1, build.words.end(), is_goal));
}

bool leaves_build_files_alone(const Strings& step) {
  const auto program = program_of(step);
  if (program == "git")
    return step.size() > 1 &&
           contains({"status", "log", "diff", "describe", "rev-parse", "submodule"}, step[1]);
  static const auto programs = split(
      "mkdir set echo printf tee ls pwd date true exit [ [[ test cat grep head tail which command "
      "nproc uname nvidia-smi",
      " ");
  return contains(programs, program);
}

// "b" for ./b/ and for b/*, and "" for the current folder.
std::string plain_folder(std::string path) {
  if (name_of(path) == "*" || name_of(path) == "CMakeCache.txt") path = folder_of(path);
  Strings names;
  for (auto& name : split(path, "/")) {
    if (name == ".." && !names.empty() && names.back() != "..")
      names.pop_back();
    else if (name != ".")
      names.push_back(std::move(name));
  }
  return (path.starts_with('/') ? "/" : "") + join(names, "/");
}

// Takes a script's steps in their order, and knows what they have done to the folders.
class BuildFinder {
 public:
  std::vector<Build> run(const std::vector<Step>& steps) {
    for (const auto& step : steps) {
      if (auto build = build_of(step.words, step.folder))
        take_build(std::move(*build), step);
      else if (program_of(step.words) == "rm")
        take_removal(step);
      else
        are_files_known_ &= leaves_build_files_alone(step.words);
    }
    return std::move(builds_);
  }

 private:
  void take_removal(const Step& step) {
    has_cleaned_ = true;
    for (const auto& word : std::span(step.words).subspan(1)) {
      if (word.starts_with('-')) continue;
      const auto path = plain_folder(path_from(step.folder, word));
      are_files_known_ &=
          !contains(path, "$") && !path.ends_with('*') &&
          (!contains(lower_case(name_of(path)), "makefile") || name_of(path) == "CMakeFiles");
      removed_.insert(path);
    }
  }

  bool is_removed(const std::string& folder) const {
    const auto path = plain_folder(folder) + "/";
    for (auto end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
      if (removed_.contains(path.substr(0, end))) return true;
    }
    return removed_.contains("") && !path.starts_with("..");
  }

  void take_build(Build build, const Step& step) {
    const bool configures = build.tool == Tool::cmake_configure;
    if (!configures) has_cleaned_ |= std::ranges::any_of(build.words, only_tidies);
    build.variables = step.variables;
    build.follows_a_configure = std::exchange(has_configured_, has_configured_ || configures);
    build.starts_anew = configures ? build.has_word("--fresh") || is_removed(build.folder) ||
                                         (has_cleaned_ && !build.preset.empty())
                                   : build.tool == Tool::make && has_cleaned_;
    if (configures && step.is_conditional) are_files_known_ &= !build.starts_anew;
    // A compiler's words say all that it uses.
    const bool is_known =
        build.tool == Tool::compiler ||
        (are_files_known_ && !is_removed(configures ? build.input : build.folder));
    if (is_known && !step.is_conditional && !builds_nothing(build))
      builds_.push_back(std::move(build));
  }

  std::vector<Build> builds_;
  std::set<std::string> removed_;
  bool are_files_known_ = true;
  bool has_cleaned_ = false;
  bool has_configured_ = false;
};

}  // namespace

bool Build::has_word(std::string_view start) const {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(start); });
}

bool is_build(const Step& step) {
  const auto build = build_of(step.words, step.folder);
  return build && !builds_nothing(*build);
}

bool is_harmless(const Step& step) {
  if (build_of(step.words, step.folder)) return !is_build(step);
  return program_of(step.words) == "rm" || leaves_build_files_alone(step.words);
}

bool is_compiler(const std::string& program) {
  // A target may come before the name, and a version after it.
  auto parts = split(program_of({program}), "-");
  if (parts.size() > 1 && cuda::Version::parse(parts.back())) parts.pop_back();
  static const auto names =
      split("nvcc cc c++ gcc g++ clang clang++ mpicc mpicxx mpic++ mpiCC", " ");
  return !parts.empty() && contains(names, parts.back());
}

std::vector<Build> builds_in(const Strings& command) {
  return BuildFinder().run(steps_of(command));
}

}  // namespace minictk::select
