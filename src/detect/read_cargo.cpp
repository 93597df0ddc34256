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
    {"candle/cuda", "nvrtc cublas curand"}, {"candle/cudnn", "cudnn"}, {"candle/nccl", "nccl"},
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

// What the manifest says of one crate that it depends on.
struct Dependency {
  // The crate's own name. The manifest may call it by another.
  std::string package;
  bool is_optional = false;
  bool has_default_features = true;
};
using Dependencies = std::map<std::string, Dependency>;

Dependencies dependencies_in(const std::vector<TomlLine>& lines) {
  Dependencies dependencies;
  for (const auto& line : lines) {
    const auto name = crate_of(line);
    if (name.empty()) continue;
    auto& dependency = dependencies.try_emplace(name, Dependency{name}).first->second;
    const auto words = split(line.text, " \t{},.=\"'");
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto key = replace_all(words[i - 1], "_", "-");
      if (key == "package") dependency.package = words[i];
      if (key == "optional") dependency.is_optional = words[i] == "true";
      if (key == "default-features") dependency.has_default_features = words[i] == "true";
    }
  }
  return dependencies;
}

// A feature names a crate as "cudarc", "dep:cudarc", "cudarc/cublas" or "cudarc?/cublas".
class Features {
 public:
  explicit Features(const std::vector<TomlLine>& lines) {
    std::multimap<std::string, std::string> turns_on;
    Strings pending{"default"};
    for (const auto& line : lines) {
      if (line.table != "features") continue;
      if (is_cuda_switch(line.key)) pending.push_back(line.key);
      has_cuda_switch_ |= is_cuda_switch(line.key);
      for (const auto& text : strings_in(line.text)) {
        const auto name = replace_all(text.substr(0, text.find('/')), "dep:", "");
        turns_on.emplace(line.key, name);
        named_.insert(name);
      }
    }
    while (!pending.empty()) {
      const auto feature = pending.back();
      pending.pop_back();
      if (!on_.insert(feature).second) continue;
      const auto [first, last] = turns_on.equal_range(feature);
      for (auto edge = first; edge != last; ++edge) pending.push_back(edge->second);
    }
  }

  // The default features and the CUDA switches are on, with all that they turn on.
  bool is_on(const std::string& feature) const { return on_.contains(feature); }
  bool has_cuda_switch() const { return has_cuda_switch_; }
  // An optional crate that no feature names counts as on: its name is then its CUDA switch.
  bool is_off(const std::string& name, const Dependency& dependency) const {
    return dependency.is_optional && named_.contains(name) && !is_on(name);
  }

 private:
  std::set<std::string> named_;
  std::set<std::string> on_;
  bool has_cuda_switch_ = false;
};

// In a manifest that does not, a feature that turns on a CUDA crate is the CUDA switch.
bool uses_cuda_anyway(const Dependencies& dependencies, const Features& features) {
  return features.has_cuda_switch() || std::ranges::any_of(dependencies, [&](const auto& one) {
           const auto& [name, dependency] = one;
           return !stems_of(crates, dependency.package).empty() &&
                  !features.is_off(name, dependency);
         });
}

// As the feature cuda-12090 does.
void take_major(const std::string& feature, Collector& found) {
  if (const auto release = number_after(feature, "cudarc/cuda-"))
    found.found().cuda_major = *release / 1000;
}

void take_feature_list(const TomlLine& line, const Dependencies& dependencies,
                       const Features& features, Collector& found) {
  for (const auto& text : strings_in(line.text)) {
    const auto steps = split(text, "?/");
    if (steps.size() != 2) continue;
    const auto dependency = dependencies.find(steps[0]);
    const auto package = dependency == dependencies.end() ? steps[0] : dependency->second.package;
    const auto feature = join({package, steps[1]}, "/");
    found.add(stems_of(crates, feature), {.is_off = !features.is_on(line.key)});
    if (features.is_on(line.key)) take_major(feature, found);
  }
}

}  // namespace

void read_cargo(const Strings& lines, Collector& found) {
  const auto toml = toml_lines(lines);
  const auto dependencies = dependencies_in(toml);
  const Features features(toml);
  const bool has_other_use = uses_cuda_anyway(dependencies, features);
  std::set<std::string> seen;
  for (const auto& line : toml) {
    found.next_line();
    if (line.table == "features") take_feature_list(line, dependencies, features, found);
    const auto name = crate_of(line);
    if (name.empty()) continue;

    const auto& dependency = dependencies.at(name);
    const auto& package = dependency.package;
    const bool is_off = features.is_off(name, dependency);
    const Scope scope{.is_conditional = is_off, .is_off = is_off && has_other_use};
    if (seen.insert(name).second) {
      found.add(stems_of(crates, package), scope);
      if (dependency.has_default_features) found.add(stems_of(crates, package + "/default"), scope);
    }
    for (const auto& text : strings_in(line.text)) {
      const auto feature = join({package, text}, "/");
      found.add(stems_of(crates, feature), scope);
      if (!scope.is_off) take_major(feature, found);
    }
  }
}

}  // namespace minictk::detect
