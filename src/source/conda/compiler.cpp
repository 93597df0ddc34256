#include "minictk/source/conda/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "minictk/base/error.hpp"
#include "minictk/source/conda/tool.hpp"

namespace minictk::source::conda {
namespace {

// GCC's own programs load the last four.
constexpr std::array package_names = {
    "gcc_impl", "gxx_impl",       "libgcc-devel", "libstdcxx-devel", "binutils_impl", "ld_impl",
    "sysroot",  "kernel-headers", "libgomp",      "libgcc",          "libzlib",       "zstd"};

// Of lib/ itself. GCC's programs load the first three, and the last is only linked against.
constexpr std::array own_libraries = {"libgcc_s.so", "libz.so.1", "libzstd.so.1", "libgomp.so.1"};

constexpr std::array needless_folders = {"/plugin/",
                                         "/install-tools/",
                                         "/finclude/",
                                         "/sysroot/etc/",
                                         "/sysroot/sbin/",
                                         "/sysroot/var/",
                                         "/sysroot/usr/bin/",
                                         "/sysroot/usr/sbin/",
                                         "/sysroot/usr/libexec/",
                                         "/sysroot/usr/share/",
                                         "/lib64/audit/",
                                         "/lib64/gconv/",
                                         "/lib64/locale/"};

constexpr std::array needless_names = {"cc1obj",       "libasan", "libhwasan",
                                       "liblsan",      "libtsan", "libubsan",
                                       "libsanitizer", "libcc1",  "libiberty"};

// A program that was linked against one of these would need it to start. The linker then takes the
// machine's own, or the static one.
constexpr std::array run_time_libraries = {"libstdc++.so", "libgcc_s.so.", "libgomp.so",
                                           "libatomic.so", "libitm.so",    "libquadmath.so"};

template <class Starts>
bool starts_with_any(std::string_view name, const Starts& starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

bool is_kept(const std::string& path) {
  const auto name = name_of(path);
  const auto folder = folder_of(path);
  if (folder == "bin") return contains(name, "-conda-linux-gnu-");
  if (folder == "lib") return starts_with_any(name, own_libraries);
  const bool is_gccs = path.starts_with("lib/gcc/") || path.starts_with("lib/bfd-plugins/") ||
                       path.starts_with("libexec/") ||
                       path.substr(0, path.find('/')).ends_with("-conda-linux-gnu");
  const auto lies_in = [&](const char* needless) { return contains(path, needless); };
  if (!is_gccs || std::ranges::any_of(needless_folders, lies_in)) return false;
  // The others are copies of the sysroot's headers, and would hide the machine's.
  if (lies_in("/include-fixed/")) return name == "limits.h" || name == "syslimits.h";
  // It gives every program an RPATH into lib/.
  if (name == "specs") return false;
  return !starts_with_any(name, needless_names) && !starts_with_any(name, run_time_libraries);
}

}  // namespace

std::optional<cuda::Platform> compiler_platform(const cuda::Platform& platform) {
  if (platform.name == "linux-64" || platform.name == "linux-aarch64") return platform;
  if (platform.name == "linux-tegra") return cuda::Platform::parse("linux-aarch64");
  return std::nullopt;
}

Strings compiler_specs(const cuda::Platform& platform, const cuda::GccRange& range) {
  // What is built on the oldest glibc starts on every later one.
  return {fmt::format("gxx_impl_{}>={},<{}", platform.name, range.oldest, range.newest + 1),
          fmt::format("sysroot_{}=2.17", platform.name)};
}

cuda::Tree compiler_among(const std::vector<Record>& solution, const cuda::Platform& platform) {
  cuda::Packages packages;
  std::optional<cuda::Version> version;
  for (const auto& record : solution) {
    const auto name = replace_all(record.name, fmt::format("_{}", platform.name), "");
    if (std::ranges::count(package_names, name) > 0) packages.push_back(record.package);
    if (name == "gxx_impl") version = record.version;
  }
  if (!version)
    throw Error(ErrorKind::unavailable, "micromamba has named no GCC that minictk can verify",
                "check the mirror that it uses");
  return tool_tree(cuda::TreeKind::gcc, *version, platform, std::move(packages));
}

std::vector<PackageFile> in_compiler_layout(const std::vector<PackageFile>& files) {
  return only_files(files, is_kept);
}

}  // namespace minictk::source::conda
