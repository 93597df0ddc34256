#include "minictk/host/system.hpp"

#include <algorithm>

#include "minictk/base/digest.hpp"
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

// Empty where the kernel does not say which driver is loaded.
std::string memo_for(const Strings& command, const os::Variables& variables) {
  const Path driver("/proc/driver/nvidia");
  if (os::is_windows || !os::is_visible(driver / "version")) return "";
  const auto program = os::find_program(command.front(), variables).value_or(Path());
  const Strings state{os::boot_id(), os::read_file(driver / "version").value_or(""),
                      join(os::list_folder(driver / "gpus"), " "), program.text(),
                      join(command, " ")};
  return "drivers/" + Sha256::of(join(state, "\n")).hex().substr(0, 32);
}

os::Outcome ask_nvidia_smi(Strings command, const os::Variables& variables,
                           const std::optional<store::Cache>& cache) {
  // WSL2 keeps it in a folder that sudo, ssh and services leave off PATH.
  const bool is_on_path = os::is_windows || os::find_program("nvidia-smi", variables);
  command.insert(command.begin(), is_on_path ? "nvidia-smi" : "/usr/lib/wsl/lib/nvidia-smi");
  const auto memo = cache ? memo_for(command, variables) : "";
  if (!cache || memo.empty()) return os::capture(command, variables);
  if (auto answer = cache->recall(memo)) return {0, std::move(*answer)};
  auto outcome = os::capture(command, variables);
  if (outcome.status == 0) cache->remember(memo, outcome.output);
  return outcome;
}

}  // namespace

std::optional<Driver> find_driver(const os::Variables& variables,
                                  const std::optional<store::Cache>& cache) {
  const auto report = ask_nvidia_smi({}, variables, cache);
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

std::vector<Gpu> find_gpus(const os::Variables& variables,
                           const std::optional<store::Cache>& cache) {
  const auto report =
      ask_nvidia_smi({"--query-gpu=name,compute_cap", "--format=csv,noheader"}, variables, cache);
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
