#include "minictk/check/host_system.hpp"

#include <fmt/format.h>

#include "minictk/cuda/releases.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::check {
namespace {

std::optional<cuda::Version> first_version_after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  for (const auto& word : split(text.substr(at + marker.size(), 100), " |\r\n")) {
    if (auto version = cuda::Version::parse(word); version && version->size() > 1) return version;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Driver> find_driver(const os::Variables& variables) {
  const auto report = os::capture({"nvidia-smi"}, variables);
  auto version =
      report.status == 0 ? first_version_after(report.output, "Driver Version") : std::nullopt;
  if (!version && report.status == 0) version = first_version_after(report.output, "NVIDIA-SMI");
  if (!version && !os::is_windows)
    version = first_version_after(os::read_file(Path("/proc/driver/nvidia/version")).value_or(""),
                                  "NVRM version");
  if (!version) return std::nullopt;
  auto cuda = report.status == 0 ? first_version_after(report.output, "CUDA ") : std::nullopt;
  if (!cuda) cuda = cuda::newest_line_for_driver((*version)[0]);
  return Driver{version->label(), cuda.value_or(cuda::Version::of({11, 3}))};
}

std::vector<Gpu> find_gpus(const os::Variables& variables) {
  const auto report = os::capture(
      {"nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader"}, variables);
  std::vector<Gpu> gpus;
  for (const auto& line : report.status == 0 ? split(report.output, "\r\n") : Strings()) {
    const auto comma = line.rfind(',');
    const auto capability = cuda::Version::parse(trim(std::string_view(line).substr(comma + 1)));
    if (capability)
      gpus.push_back({line.substr(0, comma), ((*capability)[0] * 10) + (*capability)[1]});
  }
  return gpus;
}

std::optional<cuda::Version> find_glibc(const os::Variables& variables) {
  auto searched = variables;
  searched["PATH"] += ":/usr/bin:/bin";
  return os::is_windows
             ? std::nullopt
             : first_version_after(os::capture({"getconf", "GNU_LIBC_VERSION"}, searched).output,
                                   "glibc");
}

Check check_driver(const std::optional<Driver>& driver, const cuda::Version& cuda) {
  if (!driver)
    return {"driver", Check::Status::skipped, "no NVIDIA driver was found; building needs none"};
  const auto runs =
      fmt::format("driver {} runs CUDA up to {}", driver->version, driver->cuda.label());
  if (cuda.line() <= driver->cuda) return {"driver", Check::Status::passed, runs};
  const bool is_same_major = cuda[0] == driver->cuda[0];
  return {
      "driver", is_same_major ? Check::Status::warning : Check::Status::failed,
      fmt::format("CUDA {} is newer than the driver: {}, so {}", cuda.label(), runs,
                  is_same_major ? "programs run here only if built for this very GPU, not from PTX"
                                : "programs will not run here"),
      "use --cuda driver, or update the driver"};
}

}  // namespace minictk::check
