#include "minictk/select/switches.hpp"

#include <algorithm>

#include "minictk/cuda/provides.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/select/builds.hpp"

namespace minictk::select {
namespace {

// As X=1, or as X:BOOL=ON.
void take_assignment(std::string_view word, detect::Switches& switches) {
  const auto equals = word.find('=');
  const auto name = word.substr(0, std::min(equals, word.find(':')));
  if (equals != std::string_view::npos && !name.empty() &&
      name.find_first_of(" /-") == std::string_view::npos)
    switches[std::string(name)] = word.substr(equals + 1);
}

void take_words(const Strings& words, detect::Switches& switches) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const auto equals = word.find('=');
    const auto option = word.substr(0, equals);
    if (contains({"--features", "-F", "--extra", "--group", "--only-group"}, option)) {
      const auto list = equals != std::string_view::npos || i + 1 == words.size()
                            ? word.substr(equals + 1)
                            : words[i + 1];
      for (const auto& feature : split(list, ", ")) switches[std::string(name_of(feature))] = "ON";
    } else if (word.starts_with('.') && contains(word, "[")) {
      for (const auto& extra : split(word.substr(word.find('[')), "[,]")) switches[extra] = "ON";
    } else if (contains({"--all-features", "--all-extras", "--all-groups", "--no-dev"}, word)) {
      switches[words[i]] = "ON";
    } else if (word.starts_with("CMAKE_ARGS=")) {
      take_words(split(word.substr(equals + 1), " ;"), switches);
    } else if (const auto at = word.find("cmake.define."); at != std::string_view::npos) {
      take_assignment(word.substr(at + 13), switches);
    } else {
      take_assignment(word.starts_with("-D") ? word.substr(2) : word, switches);
    }
  }
}

// Any other variable would only make each shell scan the sources anew.
bool may_choose_a_gpu(const std::string& name, const std::string& value) {
  const auto is_in_it = [&](const std::string& part) { return contains(name, part); };
  return !value.empty() && !contains(value, "/") && !contains(name, "VISIBLE") &&
         !name.starts_with("MINICTK") &&
         (contains(value, "sm_") || contains(value, "compute_") ||
          std::ranges::any_of(split("ARCH CAP COMPUTE CUDA GENCODE GPU SM", " "), is_in_it));
}

// Only those that are on or off, and the architectures. Another value may be a secret.
std::string text_to_remember(const detect::Switches& switches) {
  Strings lines;
  for (const auto& [name, value] : switches) {
    if (contains({"0", "1", "on", "off", "true", "false", "yes", "no"}, lower_case(value)) ||
        contains(name, "ARCH"))
      lines.push_back(join({name, value}, "="));
  }
  return join(lines, "\n");
}

}  // namespace

detect::Switches switches_in(const Strings& command) {
  detect::Switches switches;
  for (const auto& step : steps_of(command)) {
    take_words({"CMAKE_ARGS=" + step.variables.get("CMAKE_ARGS")}, switches);
    take_words(step.words, switches);
  }
  return switches;
}

detect::ConfigureSwitches switches_of(const Build& configure) {
  detect::Switches switches;
  const auto cache = configure.starts_anew
                         ? ""
                         : detect::read_source(os::absolute(configure.folder) / "CMakeCache.txt");
  for (const auto& line : split(cache, "\r\n")) {
    // A fixed path that an earlier configure has put there still counts.
    if (cuda::usual_root_in(line.substr(line.find('=') + 1)).empty())
      take_assignment(line, switches);
  }
  take_words(configure.words, switches);
  const auto may_give_more = [](const std::string& word) {
    return word.starts_with("--preset") || word.starts_with("-C") || word.starts_with("-U") ||
           contains(lower_case(word), "toolchain") || word.starts_with('$');
  };
  return {switches,
          !configure.follows_a_configure && std::ranges::none_of(configure.words, may_give_more)};
}

detect::Given what_is_given(const Strings& command, const os::Variables& variables,
                            const store::Cache& cache) {
  detect::Given given{switches_in(command), steps_in(command)};
  detect::Switches inherited;
  take_words({"CMAKE_ARGS=" + variables.get("CMAKE_ARGS")}, inherited);
  given.switches.merge(inherited);
  for (const auto& step : steps_of(command))
    given.for_make.insert(step.variables.begin(), step.variables.end());
  for (const auto& [name, value] : variables) {
    if (may_choose_a_gpu(name, value)) given.for_make.emplace(name, value);
  }
  for (const auto& build : builds_in(command)) {
    const auto folder = os::absolute(build.folder);
    const auto memo = store::Cache::memo_for("runs", "switches of " + folder.text());
    const bool is_configured =
        os::is_visible(folder / "CMakeCache.txt") && !build.configures_anew();
    const auto earlier = is_configured ? split(cache.recall(memo).value_or(""), "\n") : Strings();
    Strings repeated{"cmake"};
    for (const auto& line : earlier) {
      const auto equals = line.find('=');
      if (given.switches.emplace(line.substr(0, equals), line.substr(equals + 1)).second)
        repeated.push_back("-D" + line);
    }
    given.steps.push_back(std::move(repeated));
    if (build.tool == Build::Tool::cmake_configure)
      cache.remember(memo, text_to_remember(given.switches));
  }
  return given;
}

}  // namespace minictk::select
