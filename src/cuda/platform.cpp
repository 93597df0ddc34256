#include "minictk/cuda/platform.hpp"

#include <array>

#include "minictk/base/error.hpp"

namespace minictk::cuda {
namespace {

constexpr Platform sbsa{"linux-aarch64", "linux-sbsa", "sbsa-linux"};
constexpr Platform tegra{"linux-tegra", "linux-aarch64", "aarch64-linux"};
// The server row comes first, because NVIDIA's key for Jetson is our name for Arm servers.
constexpr auto platforms = std::to_array<Platform>({
    {"linux-64", "linux-x86_64", "x86_64-linux"},
    sbsa,
    tegra,
    {"linux-ppc64le", "linux-ppc64le", "ppc64le-linux"},
    {"win-64", "windows-x86_64", "x64"},
    {"win-arm64", "windows-arm64", "arm64"},
});

// CUDA 13 has one toolkit for all of Arm.
bool is_served_as_sbsa(const Platform& platform, const Version& cuda) {
  return platform == tegra && cuda[0] >= 13;
}

}  // namespace

Platform Platform::parse(std::string_view text) {
  const auto wanted = lower_case(trim(text));
  Strings names;
  for (const auto& platform : platforms) {
    if (platform.name == wanted || platform.key == wanted) return platform;
    names.emplace_back(platform.name);
  }
  throw Error(ErrorKind::request, "unknown platform " + in_quotes(text),
              "CUDA exists for " + join(names, ", "));
}

Platform Platform::of_machine(bool is_windows, std::string_view architecture, bool is_jetson) {
  if (is_windows) return parse(architecture == "aarch64" ? "win-arm64" : "win-64");
  return is_jetson ? tegra : parse("linux-" + std::string(architecture));
}

Strings Platform::keys(const Version& cuda) const {
  Strings found{std::string(key)};
  if (is_served_as_sbsa(*this, cuda)) found.emplace_back(sbsa.key);
  return found;
}

std::string Platform::folder_in(const Version& cuda) const {
  return std::string(is_served_as_sbsa(*this, cuda) ? sbsa.folder : folder);
}

}  // namespace minictk::cuda
