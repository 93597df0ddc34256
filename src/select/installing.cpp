#include "minictk/select/installing.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "minictk/select/builds.hpp"
#include "minictk/select/switches.hpp"

namespace minictk::select {
namespace {

using detect::Installer;

// As uv's `--python 3.11` or `-p python3.11`.
std::optional<cuda::Version> python_named_in(const Strings& words) {
  const auto name = value_of(words, "-p", "--python");
  const auto version = cuda::Version::parse(replace_all(name_of(name), "python", ""));
  return version && version->size() > 1 ? std::optional(version->line()) : std::nullopt;
}

Installer installer_of(const Step& step) {
  const auto& words = step.words;
  const auto program = program_of(words);
  if (program == "uv")
    return contains(words, "pip") && !contains(words, "run") ? Installer::uv_pip : Installer::uv;
  const bool is_pip =
      program.starts_with("pip") || (program.starts_with("py") && value_of(words, "-m") == "pip");
  return is_pip ? Installer::pip : Installer::unknown;
}

// Without those of a program that `uv run` starts.
Strings own_words_of(Strings words) {
  const auto run = std::ranges::find(words, "run");
  for (auto word = run; word != words.end(); ++word) {
    const bool is_program = word != run && !word->starts_with('-') &&
                            (word->ends_with(".py") || !std::prev(word)->starts_with('-'));
    if (is_program) return {words.begin(), word};
  }
  return words;
}

// The variables that choose torch's index for that installer, as its options.
Strings index_options_in(const os::Variables& variables, Installer installer) {
  Strings options;
  const auto add = [&](const std::string& option, const char* name) {
    if (!variables.get(name).empty()) options.push_back(join({option, variables.get(name)}, "="));
  };
  if (installer == Installer::pip || installer == Installer::unknown) {
    add("--index-url", "PIP_INDEX_URL");
    add("--extra-index-url", "PIP_EXTRA_INDEX_URL");
  }
  if (installer == Installer::pip) return options;
  for (const auto* name : {"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"})
    add("--index-url", name);
  if (installer != Installer::uv) add("--torch-backend", "UV_TORCH_BACKEND");
  return options;
}

// As ./sub of `pip install -e ./sub[gpu]`. A step that names none means its own folder.
std::set<std::string> projects_of(const Step& step) {
  const auto words = own_words_of(step.words);
  const auto folder = path_from(step.folder, value_of(words, "", "--directory"));
  const bool installs = contains(words, "install");
  std::set<std::string> projects;
  for (std::size_t i = 1; installs && i < words.size(); ++i) {
    const auto path = words[i].substr(0, words[i].find('['));
    const bool is_folder = path == "." || (path.starts_with("./") && !contains(name_of(path), "."));
    if (is_folder && !contains({"-r", "-c", "-f", "-p", "--python"}, words[i - 1]))
      projects.insert(path_from(folder, path == "." ? "" : path));
  }
  if (projects.empty()) projects.insert(path_from(folder, value_of(words, "", "--project")));
  return projects;
}

}  // namespace

Installing installing_in(const Strings& command, const os::Variables& variables,
                         detect::Installation here) {
  auto steps = steps_of(command);
  const auto is_other = [](const Step& step) { return installer_of(step) == Installer::unknown; };
  Installing installing;
  installing.only_installs = !steps.empty() && std::ranges::none_of(steps, is_other);
  if (!std::ranges::all_of(steps, is_other)) std::erase_if(steps, is_other);
  auto& words = installing.words;
  auto set = variables;
  for (const auto& step : steps) {
    words.insert(words.end(), step.words.begin(), step.words.end());
    for (const auto& [name, value] : step.variables) set[name] = value;
  }
  if (!steps.empty() && !is_other(steps.back())) {
    const auto& last = steps.back();
    const auto is_the_same = [&](const Step& step) {
      return installer_of(step) == installer_of(last);
    };
    if (std::ranges::all_of(steps, is_the_same)) here.installer = installer_of(last);
    installing.folder =
        path_from(last.folder, value_of(own_words_of(last.words), "", "--directory"));
    std::set<std::string> projects;
    for (const auto& step : steps) projects.merge(projects_of(step));
    if (projects.size() == 1) installing.project = *projects.begin();
  }
  for (const auto& [name, value] : switches_in(command)) here.extras.push_back(name);

  const auto named = python_named_in(own_words_of(words));
  here.is_python_certain = named || (here.python && contains(words, "pip"));
  if (named) here.python = named;
  here.index_options = index_options_in(set, here.installer);
  installing.installation = std::move(here);
  return installing;
}

}  // namespace minictk::select
