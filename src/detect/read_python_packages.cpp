#include <algorithm>
#include <array>

#include "minictk/detect/installed_package.hpp"
#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/readers.hpp"
#include "minictk/detect/requirements.hpp"

namespace minictk::detect {
namespace {

// clang-format off
constexpr auto python_packages = std::to_array<PackageNeeds>({
    {"torch", "torch"}, {"flash-attn", "torch"}, {"mamba-ssm", "torch"}, {"causal-conv1d", "torch"},
    {"torchvision", "torch"}, {"torchaudio", "torch"}, {"xformers", "torch"}, {"gsplat", "torch"},
    {"deepspeed", "torch curand"}, {"flashinfer-python", "torch curand"},
    {"cupy", "nvrtc cublas cufft curand cusolver cusparse"},
    {"numba-cuda", "nvvm nvrtc nvjitlink"}, {"cuda-core", "nvrtc nvjitlink"},
    {"cuda-python", "nvrtc nvjitlink"}, {"pycuda", "curand profiler_api"},
    {"llama-cpp-python", "cublas"},
});
// clang-format on

// Whether a bracket after this text opens a list of the project's requirements.
bool introduces_requirements(std::string_view before) {
  constexpr std::size_t longest = 64;
  const auto text =
      lower_case(trim(before.substr(before.size() - std::min(before.size(), longest))));
  const auto words = split(text, " \t\"'=:+,({");
  return (text.ends_with('=') || text.ends_with(':')) && !words.empty() &&
         is_among(words.back(), "install_requires setup_requires requirements dependencies");
}

struct Requirement {
  std::string text;
  std::size_t line;
  bool is_off;
};

std::vector<Requirement> requirements_in(const toml::table& file, const Path& folder,
                                         const Switches& given) {
  const auto is_on = [&](std::string_view name) {
    return is_cuda_switch(name) || given.contains(std::string(name));
  };
  std::vector<Requirement> all;
  const auto add_list = [&](TomlView list, bool is_off) {
    for (const auto& [text, line] : strings_in(list)) all.push_back({text, line, is_off});
  };
  add_list(file["build-system"]["requires"], false);
  add_list(file["project"]["dependencies"], false);
  add_list(file["tool"]["uv"]["dev-dependencies"], false);
  for (const auto& [text, line] : requirements_in_named_files(file, folder))
    all.push_back({text, line, false});
  for (const auto extras : {file["project"]["optional-dependencies"], file["dependency-groups"]}) {
    // uv installs the group "dev" unasked.
    for (const auto& [name, list] : table_at(extras))
      add_list(TomlView(list), name.str() != "dev" && !is_on(name.str()));
  }

  for (const auto& [name, extra] : extras_in_named_files(file, folder)) {
    for (const auto& [text, line] : extra) all.push_back({text, line, !is_on(name)});
  }

  // Poetry names a package by its key.
  const auto add_keys = [&](TomlView table, bool is_off) {
    for (const auto& [name, version] : table_at(table))
      all.push_back({std::string(name.str()), name.source().begin.line, is_off});
  };
  const auto poetry = file["tool"]["poetry"];
  add_keys(poetry["dependencies"], false);
  add_keys(poetry["dev-dependencies"], false);
  for (const auto& [name, value] : table_at(poetry["group"])) {
    const TomlView group(value);
    add_keys(group["dependencies"], group["optional"].value_or(false) && !is_on(name.str()));
  }
  std::ranges::stable_sort(all, {}, &Requirement::line);
  return all;
}

}  // namespace

void take_requirement(std::string_view text, bool is_off, Collector& found) {
  auto name = package_name_in(text);
  const auto major_of_extra =
      name == "numba-cuda" ? number_after(lower_case(text), "[cu") : std::nullopt;
  if (major_of_extra && !is_off) found.found().cuda_major = major_of_extra;
  // As jax[cuda12-local].
  if (const auto major = name == "jax" ? number_after(lower_case(text), "[cuda") : std::nullopt;
      major && !is_off)
    found.found().cuda_major = major;
  if (const auto major = number_after(name, "cupy-cuda")) {
    name = "cupy";
    if (!is_off) found.found().cuda_major = *major >= 100 ? *major / 10 : *major;
  }
  found.add(stems_of(python_packages, name), {.is_off = is_off, .has_requirements = true});
}

void SetupRequirements::read(std::string_view line, Collector& found) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '"' || c == '\'') {
      const auto end = std::min(line.find(c, at + 1), line.size());
      if (depth_ == 1) take_requirement(line.substr(at + 1, end - at - 1), false, found);
      at = end;
    } else if (c == '[' || c == '(') {
      if (depth_ > 0 || introduces_requirements(line.substr(0, at))) ++depth_;
    } else if ((c == ']' || c == ')') && depth_ > 0) {
      --depth_;
    }
  }
}

void read_pyproject(std::string_view text, const Path& folder, Collector& found) {
  const auto file = try_parse_toml(text);
  found.found().is_malformed = !file;
  if (!file) return;
  for (const auto& requirement : requirements_in(*file, folder, found.switches())) {
    found.go_to_line(requirement.line);
    take_requirement(requirement.text, requirement.is_off, found);
  }
}

}  // namespace minictk::detect
