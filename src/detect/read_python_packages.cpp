#include <algorithm>
#include <array>

#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

// clang-format off
constexpr auto python_packages = std::to_array<Package>({
    {"torch", "torch"}, {"flash-attn", "torch"}, {"mamba-ssm", "torch"}, {"causal-conv1d", "torch"},
    {"torchvision", "torch"}, {"torchaudio", "torch"}, {"xformers", "torch"}, {"gsplat", "torch"},
    {"deepspeed", "torch curand"}, {"flashinfer-python", "torch curand"},
    {"cupy", "nvrtc cublas cufft curand cusolver cusparse"},
    {"numba-cuda", "nvvm nvrtc nvjitlink"}, {"cuda-core", "nvrtc nvjitlink"},
    {"cuda-python", "nvrtc nvjitlink"}, {"pycuda", "curand profiler_api"},
    {"llama-cpp-python", "cublas"},
});
// clang-format on

// As "cupy-cuda12x>=13; sys_platform == 'linux'".
void take_requirement(std::string_view text, bool is_off, Collector& found) {
  auto name = replace_all(lower_case(trim(text)), "_", "-");
  const auto major_of_extra = number_after(name, "numba-cuda[cu");
  if (major_of_extra && !is_off) found.found().cuda_major = major_of_extra;
  name.resize(std::min(name.find_first_of(" \t<>=!~;[@"), name.size()));
  if (const auto major = number_after(name, "cupy-cuda")) {
    name = "cupy";
    if (!is_off) found.found().cuda_major = *major >= 100 ? *major / 10 : *major;
  }
  found.add(stems_of(python_packages, name), {.is_off = is_off, .has_requirements = true});
}

// Whether a bracket after this text opens a list of the project's requirements.
bool introduces_requirements(std::string_view before) {
  constexpr std::size_t longest = 64;
  const auto text =
      lower_case(trim(before.substr(before.size() - std::min(before.size(), longest))));
  const auto words = split(text, " \t\"'=:+,({");
  return (text.ends_with('=') || text.ends_with(':')) && !words.empty() &&
         is_among(words.back(), "install_requires setup_requires requirements dependencies");
}

}  // namespace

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

void read_python_packages(const Strings& lines, Collector& found) {
  for (const auto& line : toml_lines(lines)) {
    found.next_line();
    const auto& [table, key, text] = line;
    const bool is_extra = table == "project.optional-dependencies" || table == "dependency-groups";
    const bool lists_requirements = is_extra || (table == "project" && key == "dependencies") ||
                                    (table == "build-system" && key == "requires");
    // uv installs the group "dev" unasked.
    const bool is_off = is_extra && key != "dev" && !is_cuda_switch(key);
    for (const auto& requirement : lists_requirements ? strings_in(text) : Strings())
      take_requirement(requirement, is_off, found);
    // A requirements file has no tables.
    if (table.empty() || table == "tool.poetry.dependencies") take_requirement(text, is_off, found);
  }
}

}  // namespace minictk::detect
