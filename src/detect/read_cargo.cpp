#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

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
// clang-format on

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

}  // namespace minictk::detect
