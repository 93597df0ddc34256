#include "minictk/cuda/availability.hpp"

#include <algorithm>
#include <array>

#include "minictk/base/text.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/products.hpp"

namespace minictk::cuda {
namespace {

// A stem with no row is published everywhere; one with rows, wherever one of them holds.
struct Offer {
  std::string_view stem;
  // How their names begin, separated by spaces; empty for all.
  std::string_view platforms;
  // Lines, as 1204 for 12.4.
  unsigned first = 0;
  unsigned last = 9999;
};

constexpr auto offers = std::to_array<Offer>({
    {"compat", "linux-tegra", 1108, 1209},
    {"compat", "linux-64 linux-aarch64", 1301},
    {"ctadvisor", "", 1300},
    {"cublasmp", "linux-64 linux-aarch64"},
    {"cudla", "linux-tegra", 1108, 1209},
    {"cudla", "linux-aarch64 win-arm64", 1305},
    {"cufile", "linux-64"},
    {"cufile", "linux-tegra", 1108},
    {"cufile", "linux-aarch64", 1202},
    {"cuobjclient", "linux", 1302},
    {"cuquantum", "linux-64 linux-aarch64 linux-ppc64le"},
    {"cusolvermp", "linux-64 linux-aarch64"},
    {"demo_suite", "linux-64 win-64", 0, 1209},
    {"documentation", "", 0, 1300},
    {"gdb", "linux"},
    {"memcheck", "linux-64 linux-ppc64le win", 0, 1108},
    {"nccl", "linux-64 linux-aarch64"},
    {"nsight", "linux-64 linux-ppc64le", 0, 1300},
    {"nsight_nvtx", "win", 0, 1108},
    {"nsight_systems", "linux-64 linux-aarch64 linux-ppc64le win"},
    {"nsight_vse", "win"},
    {"nvfatbin", "", 1204},
    {"nvjpeg", "linux-64 linux-aarch64 linux-ppc64le win"},
    {"nvjpeg", "linux-tegra", 1202},
    {"nvprof", "linux-64 linux-ppc64le win", 0, 1209},
    {"nvprof", "linux-aarch64", 0, 1107},
    {"nvshmem", "linux-64 linux-aarch64"},
    {"nvvm_samples", "", 1200, 1201},
    {"nvvp", "linux-64 linux-ppc64le win", 0, 1209},
    {"opencl", "linux-64 win", 1200},
    {"sandbox", "linux-64", 1208},
    {"sandbox", "linux-aarch64", 1300},
    {"tileiras", "", 1301},
    {"visual_studio_integration", "win"},
});

const Component* component_of(const Artifact& artifact) {
  if (artifact.is_installed()) return nullptr;
  const auto product =
      artifact.is_product() ? WantedProduct::parse(artifact.product) : std::nullopt;
  return product ? &product->product->component : find_component(stem_of(artifact.name));
}

bool needs_culibos(const Tree& tree) {
  return tree.subset == Subset::all && std::ranges::any_of(tree.artifacts, [](const Artifact& one) {
           const auto* component = component_of(one);
           const bool has_static_library =
               one.is_archive() ||
               std::ranges::count(one.packages(), Subset::all, &Package::subset) > 0;
           return component != nullptr && contains(component->needs, "culibos") &&
                  has_static_library;
         });
}

}  // namespace

bool is_published(std::string_view stem, const Platform& platform, const Version& cuda) {
  const auto name =
      platform.name == "linux-tegra" && cuda[0] >= 13 ? "linux-aarch64" : platform.name;
  const auto line = (cuda[0] * 100) + cuda[1];
  const auto applies = [&](const Offer& offer) {
    const auto is_meant = [&](const std::string& start) { return name.starts_with(start); };
    return offer.stem == stem && offer.first <= line && line <= offer.last &&
           (offer.platforms.empty() || std::ranges::any_of(split(offer.platforms, " "), is_meant));
  };
  return std::ranges::count(offers, stem, &Offer::stem) == 0 ||
         std::ranges::any_of(offers, applies);
}

Strings gaps_in(const Tree& tree) {
  Strings gaps;
  for (const auto& name : tree.absent) {
    const auto plain = replace_all(name, "-target", "");
    const auto stem = plain.substr(0, plain.find('@'));
    const auto& platform = plain == name ? tree.platform : tree.target.value_or(tree.platform);
    const bool is_of_use = stem == "culibos" ? needs_culibos(tree) : !why_not_a_component(stem);
    const bool is_unasked = tree.is_on_demand && contains(taken_unasked(tree.source), stem);
    if (is_of_use && !is_unasked && is_published(stem, platform, tree.version))
      gaps.push_back(name);
  }
  return gaps;
}

std::optional<Hole> find_hole(const Tree& tree, const Strings& ignored) {
  const auto gaps = gaps_in(tree);
  if (gaps.empty()) return std::nullopt;
  for (const auto& artifact : tree.artifacts) {
    const auto* component = component_of(artifact);
    if (component == nullptr) continue;
    const auto& kept = row_of(tree.subset_of(artifact));
    for (const auto& need : needs_of(*component, tree.version)) {
      const bool is_spared = kept.has_stubs ? !is_needed_by_a_stub(need, tree.source)
                                            : !kept.is_for_builds && need == "cudart";
      if (is_spared || contains(ignored, need) || !is_vital_to(component->stem, need)) continue;
      const auto carrier = shipped_in(need, tree.version, tree.platform, tree.source);
      if (carrier && contains(gaps, artifact.for_target ? *carrier + "-target" : *carrier))
        return Hole{artifact.name, need};
    }
  }
  return std::nullopt;
}

}  // namespace minictk::cuda
