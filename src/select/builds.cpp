#include "minictk/select/builds.hpp"

#include <algorithm>
#include <optional>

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
  // A preset's folder is in a file.
  const bool has_preset = std::ranges::any_of(
      words, [](const std::string& word) { return word.starts_with("--preset"); });
  if (words.size() < 2 || has("-E") || has("-P") || has("--version") || has("--help") ||
      has("--install"))
    return std::nullopt;
  if (has("--build")) {
    if (has_preset) return std::nullopt;
    return Build{Tool::cmake_build, from(here, value_of(words, "--build")), "", words};
  }
  if (has_preset && value_of(words, "-B").empty()) return std::nullopt;
  auto sources = value_of(words, "-S");
  for (std::size_t i = 1; i < words.size() && sources.empty(); ++i) {
    const bool is_a_value = words[i - 1].size() == 2 && words[i - 1].starts_with('-');
    if (!words[i].starts_with('-') && !is_a_value) sources = words[i];
  }
  return Build{Tool::cmake_configure, from(here, value_of(words, "-B")), from(here, sources),
               words};
}

std::optional<Build> build_of(const Strings& words, const std::string& here) {
  const auto program = program_of(words);
  if (program == "cmake") return cmake_in(words, here);
  if (program == "ninja") return Build{Tool::ninja, from(here, value_of(words, "-C")), "", words};
  if (program == "make" || program == "gmake")
    return Build{Tool::make, from(here, value_of(words, "-C", "--directory")),
                 value_of(words, "-f", "--file"), words};
  const auto family = program.substr(0, program.find('-'));
  if (contains({"nvcc", "cc", "c++", "gcc", "g++", "clang", "clang++"}, family))
    return Build{Tool::compiler, here, "", words};
  return std::nullopt;
}

bool builds_nothing(const Build& build) {
  const auto only_tidies = [](const std::string& word) {
    return !word.starts_with('-') && word.ends_with("clean");
  };
  const auto is_goal = [&](const std::string& word) {
    return !word.starts_with('-') && !contains(word, "=") && !only_tidies(word) &&
           !build.folder.ends_with(word) && word != build.input;
  };
  if (build.tool == Tool::compiler || build.tool == Tool::cmake_configure) return false;
  return build.has_word("--version") ||
         (std::ranges::any_of(build.words, only_tidies) &&
          std::none_of(build.words.begin() + 1, build.words.end(), is_goal));
}

}  // namespace

bool Build::has_word(std::string_view start) const {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(start); });
}

Strings without_launchers(Strings command) {
  const auto first = std::ranges::find_if(command, [](const std::string& word) {
    return !contains({"env", "nice", "time", "exec", "ccache", "sccache"}, name_of(word)) &&
           !contains(word, "=");
  });
  command.erase(command.begin(), first);
  return command;
}

std::vector<Build> builds_in(const Strings& command) {
  std::vector<Strings> steps{without_launchers(command)};
  const auto first = steps.front();
  if (contains({"sh", "bash", "zsh"}, program_of(first)) && first.size() > 2 &&
      first[1].starts_with('-') && first[1].ends_with('c')) {
    steps.clear();
    for (const auto& step : split(replace_all(first[2], "&&", ";"), ";\n")) {
      if (!trim(step).empty()) steps.push_back(without_launchers(split(step, " \t\"'")));
    }
  }

  std::vector<Build> builds;
  std::string here = ".";
  for (const auto& words : steps) {
    const auto build = build_of(words, here);
    if (build && !builds_nothing(*build)) builds.push_back(*build);
    if (program_of(words) == "cd" && words.size() == 2)
      here = from(here, words[1]);
    else if (!build && program_of(words) != "mkdir")
      break;
  }
  return builds;
}

}  // namespace minictk::select
