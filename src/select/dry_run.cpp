#include "minictk/select/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/detect/source_tree.hpp"
#include "minictk/host/cuda_finder.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/select/fixed_paths.hpp"
#include "minictk/select/step_variables.hpp"

namespace minictk::select {
namespace {

constexpr std::string_view mark_of_a_variable = "minictk:";

// make tries to remake a missing include even in a dry run, with the variables of any recipe.
Strings words_for_dry_run(const Build& make) {
  auto words = make.words;
  // The shell would have filled these in, and the number of jobs changes no command.
  std::erase_if(
      words, [](const std::string& word) { return word.starts_with("-j$") || word == "$(nproc)"; });
  words.insert(words.begin() + 1, {"--dry-run", "--keep-going", "--no-print-directory", "-C",
                                   make.start, "--eval=-include .minictk-variables",
                                   "--eval=.minictk-variables: ; @env | sed s/^/minictk:/"});

  return words;
}

os::Variables variables_for_dry_run(const Build& make, const os::Variables& exported) {
  auto variables = exported;
  for (const auto& [name, written] : make.variables) {
    // Only the shell knows what the rest come to.
    if (auto value = expanded(written, exported); !contains(value, "$"))
      variables[name] = std::move(value);
  }
  return variables;
}

// Each command has a line of its own.
os::Outcome dry_run(const Build& make, const os::Variables& exported) {
  auto outcome = os::capture(words_for_dry_run(make), variables_for_dry_run(make, exported),
                             std::chrono::seconds(60));
  outcome.output = replace_all(outcome.output, "\\\n", " ");
  return outcome;
}

std::string place_of(const Strings& words, const detect::FixedPaths& paths) {
  const auto line = join(words, " ");
  const auto fixed = std::ranges::find_if(paths, [&](const detect::FixedPath& one) {
    return one.variable.empty() && contains(one.path, "/") && contains(line, one.path);
  });
  return fixed != paths.end() ? fixed->place : "a command of the Makefile";
}

}  // namespace

cuda::Findings judge_dry_run(const DoubtfulMake& doubtful, const toolkit::Toolkit& toolkit,
                             const os::Variables& exported) {
  const auto outcome = dry_run(doubtful.make, exported);
  host::CudaFinder finder;
  const auto find = finder.as_function();
  os::Variables of_recipes;
  bool has_seen_a_compiler = false;
  for (const auto& line : split(outcome.output, "\n")) {
    if (line.starts_with(mark_of_a_variable)) {
      const auto text = line.substr(mark_of_a_variable.size());
      const auto name = text.substr(0, text.find('='));
      if (name.ends_with("PATH") || name.starts_with("NVCC_"))
        of_recipes[name] = text.substr(std::min(name.size() + 1, text.size()));
      continue;
    }
    for (const auto& step : steps_of({"sh", "-c", line}, of_recipes)) {
      if (!is_compiler(step.words.front())) continue;
      has_seen_a_compiler = true;
      auto found = judge_words(step.words, place_of(step.words, doubtful.paths), toolkit, find);
      if (found.empty()) found = judge_variables(step, "the Makefile", exported, toolkit, find);
      if (!found.empty()) return found;
    }
  }
  // What is about to be cleaned looks up to date. --always-make would really remake included files.
  const bool has_told = outcome.status == 0 && (has_seen_a_compiler || !doubtful.make.starts_anew);
  return has_told ? cuda::Findings() : doubtful.if_make_cannot_tell;
}

std::vector<Build> builds_of_recipes(const Build& make, const os::Variables& exported) {
  const auto makefile =
      detect::read_source(os::absolute(make.input.empty() ? "Makefile" : make.input));
  if (makefile.empty() || contains(makefile, "$(MAKE)") || contains(makefile, "${MAKE}")) return {};
  std::string script;
  const auto here = (os::real_path(os::absolute(".")).value_or(os::absolute(".")) / "").text();
  for (const auto& line : split(dry_run(make, exported).output, "\n")) {
    if (!line.starts_with(mark_of_a_variable))
      script += fmt::format("({}\n)\n", replace_all(line, here, "./"));
  }
  auto builds = builds_in({"sh", "-c", script});
  // The lines after that one may run in another folder.
  const auto inner = std::ranges::find(builds, Build::Tool::make, &Build::tool);
  if (inner != builds.end()) builds.erase(std::next(inner), builds.end());
  return builds;
}

}  // namespace minictk::select
