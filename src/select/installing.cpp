#include "minictk/select/installing.hpp"

#include <algorithm>
#include <iterator>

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
  const auto program = program_of(step.words);
  const bool names_pip = contains(step.words, "pip");
  if (program == "uv") return names_pip ? Installer::uv_pip : Installer::uv;
  return program.starts_with("pip") || (program.starts_with("py") && names_pip)
             ? Installer::pip
             : Installer::unknown;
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

// As ./sub of `pip install -e ./sub[gpu]`.
std::string project_in(const Strings& words) {
  if (auto named = value_of(words, "", "--project"); !named.empty()) return named;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto path = words[i].substr(0, words[i].find('['));
    const bool is_a_value = contains({"-r", "-c", "-f", "-p", "--python"}, words[i - 1]);
    if (contains(words, "install") && !is_a_value && path.starts_with("./") &&
        !contains(name_of(path), "."))
      return path;
  }
  return "";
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
    installing.folder = path_from(last.folder, value_of(last.words, "", "--directory"));
    installing.project = path_from(installing.folder, project_in(last.words));
  }
  for (const auto& [name, value] : switches_in(command)) here.extras.push_back(name);

  const auto named = python_named_in(words);
  here.is_python_certain = named || (here.python && contains(words, "pip"));
  if (named) here.python = named;
  here.index_options = index_options_in(set, here.installer);
  installing.installation = std::move(here);
  return installing;
}

}  // namespace minictk::select
