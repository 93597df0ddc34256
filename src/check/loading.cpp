#include "minictk/check/loading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/parallel.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::check {
namespace {

using Status = Check::Status;

constexpr std::array glibc_loaders = {"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1",
                                      "/lib64/ld64.so.2"};

// Such as NVSHMEM's for MPI, which is loaded only where a program asks for that. cuObject is of use
// only on a machine with RDMA, which then has its libraries.
bool is_plug_in(const std::string& library) {
  constexpr std::array marks = {"_rdma",  "_bootstrap_",   "_transport_",
                                "layer_", "_distributed_", "cuobjclient"};
  return std::ranges::any_of(marks, [&](const char* mark) { return contains(library, mark); });
}

// A stub lies elsewhere, behind a link.
bool is_real_library(const Path& file) {
  return os::info(file).value_or(os::FileInfo()).type == os::FileInfo::Type::file &&
         toolkit::is_shared_library(file.name());
}

std::vector<Path> libraries_in(const toolkit::Toolkit& toolkit) {
  const auto& root = toolkit.root;
  std::vector<Path> libraries;
  for (const auto* folder : {"lib", "nvvm/lib64"}) {
    auto names = os::list_folder(root / folder);
    std::ranges::sort(names);
    for (const auto& name : names) {
      const auto file = root / folder / name;
      // Among files for builds, a library may also be a linker script.
      if (is_real_library(file) && (!toolkit.tree.is_for_builds() ||
                                    os::read_file(file, 4).value_or("").starts_with("\177ELF")))
        libraries.push_back(root / folder / name);
    }
  }
  return libraries;
}

std::optional<std::string> find_loader() {
  const auto architecture = replace_all(os::architecture(), "_", "-");
  for (const auto* loader : glibc_loaders) {
    const bool is_ours = contains(loader, architecture) || architecture == "ppc64le";
    if (!os::is_windows && is_ours && os::exists(Path(loader))) return loader;
  }
  return std::nullopt;
}

}  // namespace

Check judge_loading(const std::string& library, const os::Outcome& outcome, const Strings& brought,
                    const Strings& left_out) {
  const auto name = library.substr(0, library.find(".so")) + "-load";
  const auto fault = is_plug_in(library) ? Status::warning : Status::failed;
  const auto lines = split(outcome.output, "\n");
  std::string from_elsewhere;
  for (const auto& line : lines) {
    if (!line.ends_with("=> not found")) continue;
    const auto missing = split(line, " \t").front();
    const auto stem = cuda::provider_of(missing);
    const bool is_drivers = cuda::belongs_to_the_driver(missing);
    if (is_drivers || (stem && contains(brought, *stem))) {
      from_elsewhere = (is_drivers ? "the driver's " : "the program's own ") + missing;
      continue;
    }
    return {name, stem && contains(left_out, *stem) ? Status::warning : fault,
            fmt::format("{} needs {}, which is not found", library, missing),
            stem ? "add it with --with " + *stem : "install the system's package that has it"};
  }
  if (!from_elsewhere.empty()) return {name, Status::skipped, "it needs " + from_elsewhere};
  for (const auto& line : lines) {
    if (outcome.status != 0 || contains(line, "undefined symbol") || contains(line, "not found"))
      return {name, fault, std::string(trim(line)),
              "run `minictk fetch --reinstall`; an old system may need an older --cuda"};
  }
  if (outcome.status != 0)
    return {name, fault, fmt::format("the loader ended with status {}", outcome.status)};
  return {name, Status::passed, library};
}

bool has_library_to_load(const toolkit::Toolkit& toolkit) { return !libraries_in(toolkit).empty(); }

Checks load_each_library(const Setup& setup) {
  if (!setup.doubt_about_files.empty()) return {{"load", Status::skipped, setup.doubt_about_files}};
  const auto& toolkit = setup.toolkit;
  const auto& platform = toolkit.tree.platform;
  if (platform != host::this_platform())
    return {{"load", Status::skipped, fmt::format("this toolkit is for {}", platform.name)}};
  const auto loader = find_loader();
  if (!loader) return {{"load", Status::skipped, "only glibc's loader can be asked to try them"}};

  // As `ldd -r` asks it. That script may not be installed.
  auto traced = setup.variables;
  for (const auto* name : {"LD_TRACE_LOADED_OBJECTS", "LD_WARN", "LD_BIND_NOW"}) traced[name] = "1";
  const auto libraries = libraries_in(toolkit);
  auto brought = setup.brought;
  Strings left_out;
  for (const auto& component : cuda::known_components()) {
    const std::string stem(component.stem);
    // The real ones of these lie wherever the program is run.
    if (toolkit.tree.has_stubs()) brought.push_back(stem);
    // As by --no-deps. A toolkit for builds is then still what was asked for.
    if (toolkit.tree.is_for_builds() && !toolkit.tree.has(stem)) left_out.push_back(stem);
  }
  Checks checks(libraries.size());
  for_each_parallel(libraries.size(), os::usable_cores(), [&](std::size_t i) {
    const auto outcome =
        os::capture({*loader, libraries[i].text()}, traced, std::chrono::minutes(2));
    checks[i] = judge_loading(libraries[i].name(), outcome, brought, left_out);
  });
  return checks;
}

}  // namespace minictk::check
