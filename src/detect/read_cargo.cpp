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
constexpr auto crates = std::to_array<PackageNeeds>({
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

// What the manifest says of one crate that it depends on, in all of its tables together.
struct Dependency {
  // The crate's own name. The manifest may call it by another.
  std::string package;
  // The first that names it.
  std::size_t line = 0;
  bool is_optional = false;
  bool has_default_features = true;
  std::vector<TomlString> features = {};
};
using Dependencies = std::map<std::string, Dependency>;

void add_dependencies(const toml::table& table, Dependencies& dependencies) {
  for (const auto& [key, value] : table) {
    const std::string name(key.str());
    const std::size_t line = key.source().begin.line;
    const TomlView details(value);
    auto& one = dependencies.try_emplace(name, Dependency{name, line}).first->second;
    one.line = std::min(one.line, line);
    one.package = details["package"].value_or(one.package);
    one.is_optional = details["optional"].value_or(one.is_optional);
    for (const auto* spelling : {"default-features", "default_features"})
      one.has_default_features = details[spelling].value_or(one.has_default_features);
    std::ranges::move(strings_in(details["features"]), std::back_inserter(one.features));
  }
}

Dependencies dependencies_in(const toml::table& manifest) {
  std::vector<TomlView> sections{manifest["workspace"], TomlView(manifest)};
  for (const auto& [platform, section] : table_at(manifest["target"]))
    sections.emplace_back(section);
  Dependencies dependencies;
  for (const auto section : sections) {
    for (const auto& [key, table] : table_at(section)) {
      if (key.str().ends_with("dependencies"))
        add_dependencies(table_at(TomlView(table)), dependencies);
    }
  }
  return dependencies;
}

// A feature names a crate as "cudarc", "dep:cudarc", "cudarc/cublas" or "cudarc?/cublas".
class Features {
 public:
  Features(const toml::table& table, const Switches& given) {
    std::multimap<std::string, std::string> turns_on;
    Strings pending{"default"};
    for (const auto& [key, list] : table) {
      if (is_cuda_switch(key.str()) || given.contains(std::string(key.str())) ||
          given.contains("--all-features"))
        pending.emplace_back(key.str());
      has_cuda_switch_ |= is_cuda_switch(key.str());
      for (const auto& [text, line] : strings_in(TomlView(list))) {
        const auto name = replace_all(text.substr(0, text.find('/')), "dep:", "");
        turns_on.emplace(key.str(), name);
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

// A crate, or one of its features, as the table of crates spells it.
struct CrateUse {
  std::string name;
  std::size_t line;
  Scope scope;
};

std::vector<CrateUse> crate_uses_in(const toml::table& manifest, const Switches& given) {
  const auto dependencies = dependencies_in(manifest);
  const Features features(table_at(manifest["features"]), given);
  const bool has_other_use = uses_cuda_anyway(dependencies, features);
  std::vector<CrateUse> uses;
  for (const auto& [name, dependency] : dependencies) {
    const auto& package = dependency.package;
    const bool is_off = features.is_off(name, dependency);
    const Scope scope{.is_conditional = is_off, .is_off = is_off && has_other_use};
    uses.push_back({package, dependency.line, scope});
    if (dependency.has_default_features)
      uses.push_back({package + "/default", dependency.line, scope});
    for (const auto& [feature, line] : dependency.features)
      uses.push_back({join({package, feature}, "/"), line, scope});
  }
  for (const auto& [key, list] : table_at(manifest["features"])) {
    const Scope scope{.is_off = !features.is_on(std::string(key.str()))};
    for (const auto& [text, line] : strings_in(TomlView(list))) {
      auto steps = split(text, "?/");
      if (steps.size() != 2) continue;
      if (const auto dependency = dependencies.find(steps[0]); dependency != dependencies.end())
        steps[0] = dependency->second.package;
      uses.push_back({join(steps, "/"), line, scope});
    }
  }
  std::ranges::stable_sort(uses, {}, &CrateUse::line);
  return uses;
}

}  // namespace

void read_cargo(std::string_view text, Collector& found) {
  const auto manifest = try_parse_toml(text);
  found.found().is_malformed = !manifest;
  if (!manifest) return;
  for (const auto& [name, line, scope] : crate_uses_in(*manifest, found.switches())) {
    found.go_to_line(line);
    found.add(stems_of(crates, name), scope);
    // A feature such as cuda-12090 names the release.
    const auto release = number_after(name, "cudarc/cuda-");
    if (release && !scope.is_off) found.found().cuda_major = *release / 1000;
  }
}

}  // namespace minictk::detect
