#include "minictk/os/machine.hpp"

#include <fcntl.h>
#include <nss.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "minictk/os/filesystem.hpp"

namespace minictk::os {
namespace {

Strings words_of(const Path& file) {
  try {
    return split(read_file(file).value_or(""), " \n");
  } catch (const Error&) {
    return {};
  }
}

std::optional<std::uint64_t> number_at(const Strings& words, std::size_t index) {
  return index < words.size() ? parse_number(words[index]) : std::nullopt;
}

// This process's control groups and their ancestors, of which the tightest limit holds.
std::vector<Path> control_groups(const std::string& v1_controller) {
  std::vector<Path> groups;
  for (const auto& line : words_of(Path("/proc/self/cgroup"))) {
    const auto fields = split(line, ":");
    const bool is_v2 = line.starts_with("0::");
    if (!is_v2 && (fields.size() < 3 || !contains(split(fields[1], ","), v1_controller))) continue;
    groups.push_back(is_v2 ? Path("/sys/fs/cgroup") : Path("/sys/fs/cgroup") / v1_controller);
    for (const auto& step : split(fields.back(), "/")) groups.push_back(groups.back() / step);
  }
  return groups;
}

}  // namespace

void prepare_process() {
  // If a standard stream is closed, the next file would get its number, and with it our messages.
  // So a descriptor that cannot be written takes its place.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/", O_RDONLY | O_CLOEXEC) != stream) std::_Exit(1);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // While it is ignored, no child's status can be had.
  std::signal(SIGCHLD, SIG_DFL);
#ifdef MINICTK_STATIC
  // Another glibc's name-service modules would crash a static program that loaded them.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
#endif
}

std::string architecture() {
  static const std::string machine = [] {
    utsname system{};
    ::uname(&system);
    return std::string(system.machine);
  }();
  return machine;
}

bool is_jetson() {
  return exists(Path("/etc/nv_tegra_release")) ||
         contains(join(words_of(Path("/proc/device-tree/compatible")), " "), "nvidia,tegra");
}

unsigned usable_cores() {
  cpu_set_t allowed;
  const bool has_affinity = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  auto cores = static_cast<std::uint64_t>(has_affinity ? CPU_COUNT(&allowed)
                                                       : ::sysconf(_SC_NPROCESSORS_ONLN));
  for (const auto& group : control_groups("cpu")) {
    const auto v2 = words_of(group / "cpu.max");
    const auto quota = number_at(v2.empty() ? words_of(group / "cpu.cfs_quota_us") : v2, 0);
    const auto period =
        v2.empty() ? number_at(words_of(group / "cpu.cfs_period_us"), 0) : number_at(v2, 1);
    if (quota && period && *period > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t usable_memory() {
  auto bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const auto& group : control_groups("memory")) {
    for (const auto* name : {"memory.max", "memory.limit_in_bytes"}) {
      bytes = std::min(bytes, number_at(words_of(group / name), 0).value_or(bytes));
    }
  }
  return bytes;
}

std::optional<Path> certificate_bundle() {
  for (const auto* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_visible(Path(path))) return Path(path);
  }
  return std::nullopt;
}

std::optional<unsigned> terminal_width(Stream stream) {
  winsize size{};
  const int descriptor = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col == 0 ? 80 : size.ws_col;
}

std::string boot_id() { return join(words_of(Path("/proc/sys/kernel/random/boot_id")), ""); }

std::int64_t seconds_now() { return std::time(nullptr); }

}  // namespace minictk::os
