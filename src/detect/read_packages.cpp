#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

// What a crate or a Python package loads, or needs to be built.
struct Package {
  std::string_view name;
  std::string_view stems;
};

// clang-format off
// A name with a slash is a feature of that crate.
constexpr auto crates = std::to_array<Package>({
    {"cudarc", "cudart"}, {"cudarc/default", "nvrtc cublas curand"}, {"cudarc/nvrtc", "nvrtc"},
    {"cudarc/driver", "nvrtc"}, {"cudarc/cublas", "cublas"}, {"cudarc/cublaslt", "cublas"},
    {"cudarc/curand", "curand"}, {"cudarc/cufft", "cufft"}, {"cudarc/cusparse", "cusparse"},
    {"cudarc/cusolver", "cusolver"}, {"cudarc/cusolvermg", "cusolver"}, {"cudarc/cufile", "cufile"},
    {"cudarc/cupti", "cupti"}, {"cudarc/nvtx", "nvtx"}, {"cudarc/cudnn", "cudnn"},
    {"cudarc/nccl", "nccl"}, {"cudarc/cutensor", "cutensor"},
    {"candle-core/cuda", "nvrtc cublas curand"}, {"candle-core/cudnn", "cudnn"},
    {"candle-core/nccl", "nccl"}, {"candle-nn/cuda", "nvrtc cublas curand"},
    {"burn/cuda", "nvrtc"}, {"cubecl/cuda", "nvrtc"}, {"dfdx/cuda", "nvrtc cublas"},
    {"llama-cpp-2/cuda", "cublas"}, {"whisper-rs/cuda", "cublas"},
    {"cust", "cudart"}, {"cuda_builder", "nvvm"}, {"rustacuda", "cudart"}, {"blastoff", "cublas"},
    {"cublas-sys", "cublas"}, {"cufft-sys", "cufft"}, {"cudnn", "cudnn"}, {"cudnn-sys", "cudnn"},
});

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

template <class Table>
std::string_view stems_of(const Table& table, std::string_view name) {
  for (const auto& row : table) {
    if (row.name == name) return row.stems;
  }
  return "";
}

// One line of a TOML file, with the table and the key that it belongs to.
struct TomlLine {
  std::string table;
  std::string key;
  std::string text;
};

std::vector<TomlLine> toml_lines(const Strings& lines) {
  std::vector<TomlLine> result;
  TomlLine current;
  std::ptrdiff_t open_brackets = 0;
  for (const auto& line : lines) {
    current.text = trim(line);
    const bool is_header = open_brackets <= 0 && current.text.starts_with('[');
    if (open_brackets <= 0) {
      open_brackets = 0;
      const auto words = split(current.text.substr(0, 200), is_header ? "[]" : " \t=\"'");
      (is_header ? current.table : current.key) = words.empty() ? "" : words.front();
    }
    if (is_header) current.key.clear();
    open_brackets += std::ranges::count(line, '[') + std::ranges::count(line, '{');
    open_brackets -= std::ranges::count(line, ']') + std::ranges::count(line, '}');
    result.push_back(current);
  }
  return result;
}

Strings strings_in(const std::string& line) {
  // A string may hold the other kind of quote.
  const auto* quote = line.find('"') < line.find('\'') ? "\"" : "'";
  const auto pieces = split(" " + replace_all(line, "\"\"", ""), quote);
  Strings strings;
  for (std::size_t i = 1; i < pieces.size(); i += 2) strings.push_back(pieces[i]);
  return strings;
}

// The crate of which this line speaks; empty if it is no dependency's.
std::string crate_of(const TomlLine& line) {
  if (line.table.ends_with("dependencies")) return line.key.substr(0, line.key.find('.'));
  const auto at = line.table.rfind("dependencies.");
  return at == std::string::npos ? "" : line.table.substr(line.table.find('.', at) + 1);
}

// The default ones and the CUDA switches, with all that they turn on.
std::set<std::string> features_on(const std::vector<TomlLine>& lines) {
  std::multimap<std::string, std::string> turns_on;
  Strings pending{"default"};
  for (const auto& line : lines) {
    if (line.table != "features") continue;
    if (is_cuda_switch(line.key)) pending.push_back(line.key);
    for (const auto& other : strings_in(line.text)) turns_on.emplace(line.key, other);
  }
  std::set<std::string> on;
  while (!pending.empty()) {
    const auto feature = pending.back();
    pending.pop_back();
    if (!on.insert(feature).second) continue;
    const auto [first, last] = turns_on.equal_range(feature);
    for (auto edge = first; edge != last; ++edge) pending.push_back(edge->second);
  }
  return on;
}

void take_feature(const std::string& feature, const Scope& scope, Collector& found) {
  found.add(stems_of(crates, replace_all(feature, "?", "")), scope);
  // As cuda-12090.
  const auto release = number_after(feature, "cudarc/cuda-");
  if (release && !scope.is_off) found.found().cuda_major = *release / 1000;
}

// As "cupy-cuda12x>=13; sys_platform == 'linux'".
void take_requirement(std::string_view text, const Scope& scope, Collector& found) {
  auto name = replace_all(lower_case(trim(text)), "_", "-");
  const auto major_of_extra = number_after(name, "numba-cuda[cu");
  if (major_of_extra && !scope.is_off) found.found().cuda_major = major_of_extra;
  name.resize(std::min(name.find_first_of(" \t<>=!~;[@"), name.size()));
  if (const auto major = number_after(name, "cupy-cuda")) {
    name = "cupy";
    if (!scope.is_off) found.found().cuda_major = *major >= 100 ? *major / 10 : *major;
  }
  found.add(stems_of(python_packages, name), scope);
}

}  // namespace

void read_cargo(const Strings& lines, Collector& found) {
  const auto toml = toml_lines(lines);
  const auto on = features_on(toml);
  std::set<std::string> without_defaults;
  for (const auto& line : toml) {
    if (contains(replace_all(replace_all(line.text, " ", ""), "_", "-"), "default-features=false"))
      without_defaults.insert(crate_of(line));
  }

  std::set<std::string> seen;
  for (const auto& line : toml) {
    found.next_line();
    const auto crate = crate_of(line);
    // An optional crate counts too, since it is what a feature such as "cuda" turns on.
    if (!crate.empty() && seen.insert(crate).second) {
      found.add(stems_of(crates, crate), {});
      if (!without_defaults.contains(crate)) take_feature(crate + "/default", {}, found);
    }
    for (const auto& text : strings_in(line.text)) {
      if (!crate.empty()) take_feature(join({crate, text}, "/"), {}, found);
      if (line.table == "features" && contains(text, "/"))
        take_feature(text, {.is_off = !on.contains(line.key)}, found);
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
    const Scope scope{.is_off = is_extra && key != "dev" && !is_cuda_switch(key)};
    for (const auto& requirement : lists_requirements ? strings_in(text) : Strings())
      take_requirement(requirement, scope, found);
    // A requirements file has no tables.
    if (table.empty() || table == "tool.poetry.dependencies") take_requirement(text, scope, found);
  }
}

}  // namespace minictk::detect
