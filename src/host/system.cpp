#include "minictk/host/system.hpp"

#include <fmt/format.h>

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

// Where the kernel does not say which driver is loaded, nvidia-smi itself changes with it.
std::string memo_for(const Path& program, const Strings& arguments,
                     const os::Variables& variables) {
  const auto file = os::info(os::real_path(program).value_or(program)).value_or(os::FileInfo());
  Strings state{
      os::boot_id(), join(arguments, " "),
      fmt::format("{} {} {} {}", program.text(), file.size, file.mtime, has_gpu_device())};
  // A container's copy of the program is new at each start, and its driver is not.
  const auto module = kernel_module();
  state.push_back(module.empty() ? std::to_string(file.change_time) : module);
  // It tells the CUDA of the libcuda that it loads.
  for (const auto& folder : variables.list("LD_LIBRARY_PATH")) {
    if (os::is_visible(os::absolute(folder) / "libcuda.so.1")) state.push_back(folder);
  }
  return store::Cache::memo_for("drivers", join(state, "\n"));
}

os::Outcome ask_nvidia_smi(Strings command, const os::Variables& variables,
                           const std::optional<store::Cache>& cache) {
  auto program = os::find_program("nvidia-smi", variables);
  // WSL2 keeps it in a folder that sudo, ssh and services leave off PATH.
  if (!program && !os::is_windows)
    program = os::find_program("/usr/lib/wsl/lib/nvidia-smi", variables);
  if (!program) return {1, ""};
  const auto memo = memo_for(*program, command, variables);
  if (auto answer = cache ? cache->recall(memo) : std::nullopt) return {0, std::move(*answer)};

  command.insert(command.begin(), program->text());
  auto outcome = os::capture(command, variables);
  // Where there is a GPU, a failure may pass.
  const bool will_last = outcome.status == 0 || (!os::is_windows && !has_gpu_device());
  if (cache && will_last) cache->remember(memo, outcome.status == 0 ? outcome.output : "");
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

bool is_wsl() { return os::exists(Path("/dev/dxg")); }

bool has_gpu_device() {
  if (is_wsl()) return true;
  // As root, libcuda makes that file even where there is no driver.
  if (!os::exists(Path("/dev/nvidiactl"))) return false;
  const auto is_a_gpu = [](const std::string& name) {
    return name.starts_with("nvidia") && parse_number(name.substr(6));
  };
  return os::is_visible(Path("/proc/driver/nvidia/version")) ||
         std::ranges::any_of(os::list_folder(Path("/dev")), is_a_gpu);
}

std::string kernel_module() {
  const Path driver("/proc/driver/nvidia");
  if (os::is_windows || !os::is_visible(driver / "version")) return "";
  return os::read_file(driver / "version").value_or("") +
         join(os::list_folder(driver / "gpus"), " ");
}

std::optional<Path> find_library(const std::string& name, const os::Variables& variables) {
  auto folders = variables.list("LD_LIBRARY_PATH");
  // It holds each library's whole path as a string.
  const auto known = os::read_file(Path("/etc/ld.so.cache")).value_or("");
  for (const auto& path : split(known, std::string_view("\0", 1))) {
    if (path.starts_with('/') && name_of(path) == name) folders.emplace_back(folder_of(path));
  }
  folders.insert(folders.end(), {fmt::format("/usr/lib/{}-linux-gnu", os::architecture()),
                                 "/usr/lib64", "/usr/lib"});
  for (const auto& folder : folders) {
    if (os::info_behind(os::absolute(folder) / name)) return os::absolute(folder) / name;
  }
  return std::nullopt;
}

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
