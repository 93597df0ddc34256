#include "minictk/host/system.hpp"

#include <algorithm>

#include "minictk/cuda/releases.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

std::optional<cuda::Version> first_version_after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  for (const auto& word : split(text.substr(at + marker.size(), 100), " |\r\n")) {
    if (auto version = cuda::Version::parse(word); version && version->size() > 1) return version;
  }
  return std::nullopt;
}

os::Outcome ask_nvidia_smi(Strings arguments, const os::Variables& variables) {
  // WSL2 keeps it in a folder that sudo, ssh and services leave off PATH.
  const bool is_on_path = os::is_windows || os::find_program("nvidia-smi", variables);
  arguments.insert(arguments.begin(), is_on_path ? "nvidia-smi" : "/usr/lib/wsl/lib/nvidia-smi");
  return os::capture(arguments, variables);
}

}  // namespace

std::optional<Driver> find_driver(const os::Variables& variables) {
  const auto report = ask_nvidia_smi({}, variables);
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
  const auto report =
      ask_nvidia_smi({"--query-gpu=name,compute_cap", "--format=csv,noheader"}, variables);
  if (report.status != 0) return {};
  std::vector<Gpu> gpus;
  for (const auto& line : split(report.output, "\r\n")) {
    const auto comma = line.rfind(',');
    const auto capability = cuda::Version::parse(trim(std::string_view(line).substr(comma + 1)));
    if (capability)
      gpus.push_back({line.substr(0, comma), ((*capability)[0] * 10) + (*capability)[1]});
  }
  return gpus;
}

bool has_gpu_device() { return os::exists(Path("/dev/nvidiactl")) || os::exists(Path("/dev/dxg")); }

std::optional<cuda::Version> find_glibc(const os::Variables& variables) {
  auto searched = variables;
  searched["PATH"] += ":/usr/bin:/bin";
  return os::is_windows
             ? std::nullopt
             : first_version_after(os::capture({"getconf", "GNU_LIBC_VERSION"}, searched).output,
                                   "glibc");
}

cuda::Platform this_platform() {
  const auto architecture = os::architecture();
  return cuda::Platform::of_machine(os::is_windows, architecture,
                                    architecture == "aarch64" && os::is_jetson());
}

}  // namespace minictk::host
