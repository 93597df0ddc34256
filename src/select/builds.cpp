#include "minictk/select/builds.hpp"

#include <algorithm>
#include <optional>

#include "minictk/base/path.hpp"

namespace minictk::select {
namespace {

using Tool = Build::Tool;

// Of "-C DIR", "-CDIR" or "--directory=DIR".
std::string value_of(const Strings& words, const std::string& letter,
                     const std::string& name = "") {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto& word = words[i];
    if ((word == letter || word == name) && i + 1 < words.size()) return words[i + 1];
    if (!name.empty() && word.starts_with(name + "=")) return word.substr(name.size() + 1);
    if (letter.size() == 2 && word.starts_with(letter)) return word.substr(2);
  }
  return "";
}

std::optional<Build> cmake_in(const Strings& words, const std::string& here) {
  const auto has = [&](const char* word) { return contains(words, word); };
  if (words.size() < 2 || has("-E") || has("-P") || has("--version") || has("--help") ||
      has("--install"))
    return std::nullopt;
  Build build{.tool = Tool::cmake_build,
              .words = words,
              .start = here,
              .preset = value_of(words, "--preset", "--preset")};
  if (has("--build")) {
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

bool builds_nothing(const Build& build) {
  const auto only_tidies = [](const std::string& word) {
    return !word.starts_with('-') && word.ends_with("clean");
  };
  const auto is_goal = [&](const std::string& word) {
    return !word.starts_with('-') && !contains(word, "=") && !parse_number(word) &&
           !only_tidies(word) && !build.folder.ends_with(word) && word != build.input;
  };
  if (build.tool == Tool::compiler || build.tool == Tool::cmake_configure) return false;
  return build.has_word("--version") ||
         (std::ranges::any_of(build.words, only_tidies) &&
          std::none_of(build.words.begin() + 1, build.words.end(), is_goal));
}

bool leaves_build_files_alone(const Strings& step) {
  const auto may_reach_one = [](const std::string& word) {
    return (word.starts_with('-') && word != "-f") || word.ends_with('*') || contains(word, "$") ||
           contains(lower_case(word), "make");
  };
  if (program_of(step) == "rm") return std::ranges::none_of(step, may_reach_one);
  return contains(
      {"mkdir", "set", "echo", "printf", "tee", "ls", "pwd", "date", "true", "nvidia-smi"},
      program_of(step));
}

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
  return build_of(step.words, step.folder) ? !is_build(step) : leaves_build_files_alone(step.words);
}

bool is_compiler(const std::string& program) {
  const auto name = program_of({program});
  return contains({"nvcc", "cc", "c++", "gcc", "g++", "clang", "clang++", "mpicc", "mpicxx"},
                  name.substr(0, name.find('-')));
}

std::vector<Build> builds_in(const Strings& command) {
  std::vector<Build> builds;
  bool are_files_known = true;
  for (const auto& [words, folder, variables, is_conditional] : steps_of(command)) {
    auto build = build_of(words, folder);
    if (!build) {
      are_files_known &= leaves_build_files_alone(words);
      continue;
    }
    build->variables = variables;
    build->follows_a_configure =
        std::ranges::count(builds, Tool::cmake_configure, &Build::tool) > 0;
    // A compiler's words say all that it uses.
    if (!builds_nothing(*build) && (are_files_known || build->tool == Tool::compiler))
      builds.push_back(*build);
  }
  return builds;
}

}  // namespace minictk::select
