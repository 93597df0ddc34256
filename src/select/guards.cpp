#include "minictk/select/guards.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::select {
namespace {

using toolkit::Toolkit;

constexpr auto list_name = "components";

std::vector<Path> folders_to_search(const Strings& more) {
  const auto multiarch = fmt::format("{}-linux-gnu", os::architecture());
  Strings names{"/usr/local/include", "/usr/include",     "/usr/include/" + multiarch,
                "/usr/local/lib",     "/usr/local/lib64", "/usr/local/lib/" + multiarch,
                "/usr/lib",           "/usr/lib64",       "/usr/lib/" + multiarch};
  names.insert(names.begin(), more.begin(), more.end());
  std::erase_if(names, [](const std::string& name) { return !is_absolute(name); });
  return {names.begin(), names.end()};
}

std::string name_for(const Toolkit& toolkit, const std::vector<Path>& folders) {
  auto state = toolkit.tree.key();
  for (const auto& folder : folders) {
    if (const auto found = os::info_behind(folder))
      state += fmt::format("\n{} {} {}", folder.text(), found->inode, found->change_time);
  }
  return store::Cache::memo_for("guards", state);
}

bool is_library(const std::string& name) {
  return name.starts_with("lib") && (name.ends_with(".so") || name.ends_with(".a"));
}

// Not the driver's, and not those that others ship too or that fit any release.
std::optional<std::string> component_of(const std::string& name) {
  auto stem = is_library(name) ? cuda::provider_of(name) : cuda::owner_of_header(name);
  const bool is_header = name.ends_with(".h") || name.ends_with(".hpp");
  if (!stem || (!is_header && !is_library(name)) || contains({"nvml", "nvtx", "opencl"}, *stem) ||
      contains(Strings{"libcuda.so", "libcheckpoint.so"}, name))
    return std::nullopt;
  return stem;
}

// "CUDA 13.0", if the file is known to be of another release than this.
std::optional<std::string> other_release_of(const Path& file, const std::string& stem,
                                            const cuda::Version& release,
                                            host::CudaFinder& finder) {
  const auto real = os::real_path(file);
  if (!real) return std::nullopt;
  auto around = finder.find(real->parent().text());
  // A product says nothing of its CUDA, unless it lies in one. Any release of that major serves.
  // Its header alone is guarded, since a guard of its library would come before the user's own -L.
  if (cuda::WantedProduct::parse(stem) && is_library(file.name())) return std::nullopt;
  if (cuda::WantedProduct::parse(stem))
    return around && !around->is_shared && around->release[0] != release[0]
               ? std::optional(around->title())
               : std::nullopt;
  if (!around) around = finder.find(file.parent().text());
  if (around && around->is_other_than(release)) return around->title();

  const auto name = real->name();
  const auto soname = cuda::Soname::parse(name.substr(0, name.find('.', name.find(".so") + 4)));
  if (soname && soname->has_version() && !soname->majors().has(release[0]))
    return soname->majors().text();
  return std::nullopt;
}

// Every linker says that it cannot find a file of this name.
std::string guard_text(const std::string& name, const std::string& message) {
  // CMake links that one beside the shared cuBLAS too, which takes nothing from it.
  if (name == "libculibos.a") return "!<arch>\n";
  return fmt::format(fmt::runtime(is_library(name) ? "INPUT(\"{}\")\n" : "#error \"{}\"\n"),
                     message);
}

struct Plan {
  // By their paths in the folder of guards.
  std::map<std::string, std::string> files;
  std::set<std::string> stems;
};

Plan plan_guards(const Toolkit& toolkit, const std::vector<Path>& folders,
                 host::CudaFinder& finder) {
  Plan plan;
  std::set<std::string> seen;
  const auto& tree = toolkit.tree;
  for (const auto& named : folders) {
    const auto folder = os::real_path(named).value_or(named);
    for (const auto& name : os::is_folder(folder) ? os::list_folder(folder) : Strings()) {
      const auto stem = component_of(name);
      const auto ours = toolkit.root /
                        (is_library(name) ? toolkit::linker_folder : toolkit::headers_folder) /
                        name;
      // The first header of a name is the one that counts. Linkers differ in their order.
      if (!stem || os::exists(ours) || (!is_library(name) && !seen.insert(name).second)) continue;
      const auto other = other_release_of(folder / name, *stem, tree.version, finder);
      if (!other) continue;
      const auto cure = tree.has(*stem)
                            ? fmt::format("take all of {}, with no subset, or that release", *stem)
                            : "add it with --with " + *stem;
      const auto message =
          fmt::format("minictk: this toolkit has no {}, and the one on this machine is of {}; {}",
                      name, *other, cure);
      plan.files.emplace((is_library(name) ? "lib/" : "include/") + name,
                         guard_text(name, message));
      if (!tree.has(*stem)) plan.stems.insert(*stem);
    }
  }
  return plan;
}

// The list comes last, and so vouches for the rest. Two processes write the same bytes.
void write_guards(const Plan& plan, const Path& folder) {
  for (const auto& [path, text] : plan.files) os::write_file(folder / path, text);
  // GCC tries each entry's ../lib64 before the system's folders.
  if (os::exists(folder / "lib") && !os::info(folder / "lib64"))
    os::replace_symlink("lib", folder / "lib64");
  os::write_file(folder / list_name, join({plan.stems.begin(), plan.stems.end()}, "\n"));
}

Guards guards_in(const Path& folder, const std::string& list) {
  const bool has_any = os::exists(folder / "include") || os::exists(folder / "lib");
  return {has_any ? std::optional(folder) : std::nullopt, split(list, "\n")};
}

}  // namespace

Guards guards_for(const Toolkit& toolkit, const Strings& more_folders, const store::Cache& cache,
                  host::CudaFinder& finder) {
  const auto folders = folders_to_search(more_folders);
  const auto name = name_for(toolkit, folders);
  // A prefix needs no cache, and a cache may be read-only.
  std::vector places{toolkit.root / toolkit::records_folder / name};
  if (cache.is_ours()) places.insert(places.begin(), cache.metadata() / name);
  for (const auto& place : places) {
    if (os::is_visible(place / list_name))
      return guards_in(place, os::read_file(place / list_name).value_or(""));
  }

  const auto plan = plan_guards(toolkit, folders, finder);
  const Strings stems(plan.stems.begin(), plan.stems.end());
  for (const auto& place : places) {
    try {
      write_guards(plan, place);
      return guards_in(place, join(stems, "\n"));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next place may do.
    }
  }
  return {std::nullopt, stems};
}

}  // namespace minictk::select
