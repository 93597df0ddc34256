#include "minictk/select/builds.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "minictk/base/path.hpp"

namespace minictk::select {
namespace {

using Tool = Build::Tool;

std::string program_of(const Strings& words) {
  return words.empty() ? "" : replace_all(name_of(words.front()), ".exe", "");
}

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

std::string from(const std::string& folder, const std::string& path) {
  if (path.empty()) return folder;
  return is_absolute(path) || folder == "." ? path : folder + "/" + path;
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
    build.folder = from(here, build.preset.empty() ? value_of(words, "--build") : "");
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
  build.folder = from(here, value_of(words, "-B"));
  build.input = from(here, sources);
  if (build.has_word("-B")) build.preset.clear();
  return build;
}

std::optional<Build> build_of(const Strings& words, const std::string& here) {
  const auto program = program_of(words);
  if (program == "cmake") return cmake_in(words, here);
  if (program == "ninja") return Build{Tool::ninja, from(here, value_of(words, "-C")), "", words};
  if (program == "make" || program == "gmake")
    return Build{Tool::make, from(here, value_of(words, "-C", "--directory")),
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

void note_assignment(const std::string& word, os::Variables& variables) {
  const auto equals = word.find('=');
  if (equals == std::string::npos || word.starts_with('-')) return;
  variables[word.substr(0, equals)] = expanded(word.substr(equals + 1), variables);
}

// `step` has what the earlier steps have left.
Step past_launchers(const Strings& words, Step step) {
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const bool has_value = std::next(word) != words.end();
    if (*word == "-u" && has_value) {
      step.variables[*++word] = "";
    } else if (*word == "-C" && has_value) {
      step.folder = from(step.folder, *++word);
    } else if (contains(*word, "=")) {
      note_assignment(*word, step.variables);
    } else if (word->find_first_of("-0123456789") != 0 &&
               !contains({"env", "export", "nice", "time", "timeout", "nohup", "exec", "stdbuf",
                          "ccache", "sccache"},
                         name_of(*word))) {
      break;
    }
  }
  step.words.assign(word, words.end());
  return step;
}

// Null unless the words are those of a shell with -c.
const std::string* script_in(const Strings& words) {
  const auto option = std::ranges::find_if(words, [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
  });
  const bool has_script = contains({"sh", "bash", "zsh"}, program_of(words)) &&
                          words.end() - option > 1 &&
                          (option - words.begin() == 1 || words[1].starts_with('-'));
  return has_script ? &*std::next(option) : nullptr;
}

// Heeds quotes, and drops redirections. It expands nothing.
std::vector<Strings> steps_of_script(const std::string& script) {
  std::vector<Strings> steps(1, Strings(1));
  char quote = 0;
  // An export that may not happen becomes a step of which nothing is known.
  for (const char letter : replace_all(script, "|| export ", "|| : ")) {
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\'')))
      quote = quote == 0 ? letter : '\0';
    else if (quote == 0 && contains(";&|\n", {&letter, 1}))
      steps.emplace_back(1);
    else if (quote == 0 && (letter == ' ' || letter == '\t'))
      steps.back().emplace_back();
    else
      steps.back().back() += letter;
  }
  for (auto& words : steps) {
    std::erase(words, "");
    words.erase(std::ranges::find_if(words,
                                     [](const std::string& word) {
                                       return word.starts_with('>') || word.starts_with("2>");
                                     }),
                words.end());
  }
  return steps;
}

}  // namespace

bool Build::has_word(std::string_view start) const {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(start); });
}

bool Step::is_build() const {
  const auto build = build_of(words, folder);
  return build && !builds_nothing(*build);
}

bool Step::is_harmless() const {
  return build_of(words, folder) ? !is_build() : leaves_build_files_alone(words);
}

std::string expanded(const std::string& text, const os::Variables& variables) {
  constexpr auto letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  // Linux passes on no longer variable.
  constexpr std::size_t longest = 1U << 17U;
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find('$'); at != std::string::npos; at = text.find('$', at + 1)) {
    const bool has_braces = text[at + 1] == '{';
    const auto start = at + (has_braces ? 2 : 1);
    const auto end = std::min(text.find_first_not_of(letters, start), text.size());
    const auto known = variables.find(text.substr(start, end - start));
    if (known == variables.end() || (has_braces && text[end] != '}') || result.size() > longest)
      continue;
    result.append(text, copied, at - copied).append(known->second);
    copied = end + (has_braces ? 1 : 0);
  }
  return result.append(text, copied);
}

bool is_compiler(const std::string& program) {
  const auto name = program_of({program});
  return contains({"nvcc", "cc", "c++", "gcc", "g++", "clang", "clang++", "mpicc", "mpicxx"},
                  name.substr(0, name.find('-')));
}

std::vector<Step> steps_of(const Strings& command, const os::Variables& already_set) {
  auto state = past_launchers(command, {.words = {}, .variables = already_set});
  const auto* script = script_in(state.words);
  std::vector<Step> steps;
  for (const auto& words :
       script != nullptr ? steps_of_script(*script) : std::vector<Strings>(1, state.words)) {
    auto step = past_launchers(words, state);
    if (program_of(words) == "export" || step.words.empty()) {
      state.variables = std::move(step.variables);
    } else if (program_of(words) == "unset") {
      for (const auto& name : std::span(words).subspan(1)) state.variables[name] = "";
    } else if (program_of(words) == "cd" && words.size() == 2) {
      state.folder = from(state.folder, words[1] == "$PWD" ? "" : words[1]);
    } else {
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

std::vector<Strings> steps_in(const Strings& command) {
  std::vector<Strings> steps;
  for (auto& step : steps_of(command)) steps.push_back(std::move(step.words));
  return steps;
}

std::vector<Build> builds_in(const Strings& command) {
  std::vector<Build> builds;
  bool are_files_known = true;
  for (const auto& [words, folder, variables] : steps_of(command)) {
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
