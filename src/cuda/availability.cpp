#include "minictk/cuda/availability.hpp"

#include <algorithm>
#include <array>

#include "minictk/base/text.hpp"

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
    {"ctadvisor", "", 1300},
    {"cudla", "linux-tegra", 1108, 1209},
    {"cudla", "linux-aarch64 win-arm64", 1305},
    {"cufile", "linux-64"},
    {"cufile", "linux-tegra", 1108},
    {"cufile", "linux-aarch64", 1202},
    {"cuobjclient", "linux", 1302},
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

}  // namespace minictk::cuda
