#include "minictk/select/installing.hpp"

#include <algorithm>
#include <iterator>

#include "minictk/select/builds.hpp"
#include "minictk/select/switches.hpp"

namespace minictk::select {
namespace {

// As uv's `--python 3.11`.
std::optional<cuda::Version> python_named_in(const Strings& words) {
  const auto option = std::ranges::find_if(
      words, [](const std::string& word) { return word == "-p" || word == "--python"; });
  const auto version =
      words.end() - option > 1 ? cuda::Version::parse(*std::next(option)) : std::nullopt;
  return version && version->size() > 1 ? std::optional(version->line()) : std::nullopt;
}

// The variables of pip and uv that choose torch's index, as their options.
Strings index_options_in(const os::Variables& variables) {
  Strings options;
  for (const auto* name :
       {"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL"}) {
    if (!variables.get(name).empty()) options.push_back("--index-url=" + variables.get(name));
  }
  if (const auto backend = variables.get("UV_TORCH_BACKEND"); !backend.empty())
    options.push_back("--torch-backend=" + backend);
  return options;
}

}  // namespace

Installing installing_in(const Strings& command, const os::Variables& variables,
                         detect::Installation here) {
  Strings words;
  for (const auto& step : steps_in(command)) words.insert(words.end(), step.begin(), step.end());
  for (const auto& [name, value] : switches_in(command)) here.extras.push_back(name);

  const auto named = python_named_in(words);
  here.is_python_certain = named || (here.python && contains(words, "pip"));
  if (named) here.python = named;

  for (const auto& step : steps_of(command))
    std::ranges::move(index_options_in(step.variables), std::back_inserter(words));
  std::ranges::move(index_options_in(variables), std::back_inserter(words));
  return {std::move(here), std::move(words)};
}

}  // namespace minictk::select
