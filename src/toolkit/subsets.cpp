#include "minictk/toolkit/subsets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "minictk/base/limits.hpp"
#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/provides.hpp"

namespace minictk::toolkit {
namespace {

bool is_alt(std::string_view path) { return contains(name_of(path), ".alt."); }

// The path of a static library without "_static..." or its extension; nothing for any other file.
std::optional<std::string> static_base(const std::string& path) {
  const auto name = name_of(path);
  const auto mark = name.find("_static");
  const bool is_static =
      name.ends_with(".a") || (name.ends_with(".lib") && mark != std::string_view::npos);
  if (!is_static) return std::nullopt;
  const auto base = name.substr(0, std::min(mark, name.rfind('.')));
  // nvcc links the static runtime by default.
  if (base == "libcudart" || base == "cudart") return std::nullopt;
  return path.substr(0, path.size() - name.size() + base.size());
}

// The same for a shared library or an import library.
std::optional<std::string> shared_base(const std::string& path) {
  const auto name = name_of(path);
  auto end = name.ends_with(".so") ? name.size() - 3 : name.find(".so.");
  if (name.ends_with(".lib") && !contains(name, "_static")) end = name.size() - 4;
  if (end == std::string_view::npos) return std::nullopt;
  return path.substr(0, path.size() - name.size() + end);
}

// While unpacking, a name that is missing here costs a second reading, never a file.
bool is_known_to_lack_twin(std::string_view static_library) {
  constexpr std::array marks = {"nvptxcompiler", "lapack", "metis", "culibos", "devrt", "_device"};
  return std::ranges::any_of(marks,
                             [&](const char* mark) { return contains(static_library, mark); });
}

bool is_stub(std::string_view path) { return name_of(folder_of(path)) == "stubs"; }
bool is_import_library(const std::string& path) {
  return path.ends_with(".lib") && !static_base(path);
}

bool is_documentation(const std::string& path) {
  return contains({"doc", "docs", "samples", "src"}, path.substr(0, path.find('/')));
}

// Not documents, samples, sources or programs.
bool is_read_by_builds(const std::string& path) {
  if (is_documentation(path)) return false;
  const auto top = path.substr(0, path.find('/'));
  return top == "include" || top.starts_with("lib") || top.starts_with("LICENSE") ||
         path.ends_with(".pc") || path.ends_with(".cmake") || path.ends_with(".lib") ||
         is_shared_library(path);
}

bool is_read_by_programs(const std::string& path) {
  if (is_documentation(path) || is_stub(path) || is_alt(path)) return false;
  // libNVVM can compile nothing without libdevice.
  return is_shared_library(path) || path.starts_with("LICENSE") ||
         name_of(path).starts_with("libdevice.");
}

// NVRTC loads its builtins itself, so they are of no use beside its stub.
std::string stub_of(const std::string& library) {
  const auto base = replace_all(shared_base(library).value_or(""), "-builtins", "");
  return fmt::format("{}/stubs/{}.so", folder_of(base), name_of(base));
}

Members slim_members(const Members& members) {
  std::set<std::string> shared;
  for (const auto& member : members) {
    if (auto base = shared_base(member.path)) shared.insert(std::move(*base));
  }
  Members kept;
  for (const auto& member : members) {
    const auto base = static_base(member.path);
    if (!is_alt(member.path) && !(base && shared.contains(*base))) kept.push_back(member);
  }
  return kept;
}

Members link_only_members(const Members& slim) {
  std::set<std::string> stand_ins;
  for (const auto& member : slim) {
    if (is_stub(member.path) || is_import_library(member.path)) stand_ins.insert(member.path);
  }
  Members kept;
  for (const auto& member : slim) {
    const auto& path = member.path;
    // A static library that is left serves only those that slim has dropped, as LAPACK does.
    const bool is_real = path.ends_with(".dll") || (static_base(path) && !is_stub(path));
    if (!is_read_by_builds(path) || (is_real && !stand_ins.empty())) continue;
    if (const auto stub = stub_of(path); !stand_ins.contains(stub))
      kept.push_back(member);
    else if (!contains(name_of(path), "-builtins"))
      kept.push_back({.path = path,
                      .type = Member::Type::link,
                      .link_target = fmt::format("stubs/{}", name_of(stub))});
  }
  return kept;
}

Members run_only_members(Members members) {
  std::erase_if(members, [](const Member& member) { return !is_read_by_programs(member.path); });
  return members;
}

}  // namespace

bool is_shared_library(const std::string& path) {
  return path.ends_with(".dll") || (shared_base(path) && !path.ends_with(".lib"));
}

bool is_left_out_by(Subset subset, const std::string& name, const std::string& stem) {
  const auto file = cuda::library_file_of(name);
  // A name such as -lcublas is the linker's, though the file that it finds is kept.
  if (!row_of(subset).is_for_builds)
    return !is_read_by_programs(name) && !cuda::owner_of_library(name);
  if (file.empty()) return false;
  // The rule itself judges, on as much of that component's archive as bears on this file.
  const auto path = "lib/" + file;
  Members archive{{.path = path}};
  const auto twin = static_base(path);
  if (twin && !is_known_to_lack_twin(file)) archive.push_back({.path = *twin + ".so"});
  const bool for_windows = file.ends_with(".dll") || file.ends_with(".lib");
  if (for_windows)
    archive.push_back({.path = "lib/import.lib"});
  else if (cuda::is_known_to_have_stub(stem))
    archive.push_back({.path = stub_of(twin ? *twin + ".so" : path)});

  const auto role = cuda::role_of(stem, cuda::WantedProduct::parse(stem).has_value());
  const auto kept = members_within(
      cuda::wider_subset_for(stem, subset, for_windows).value_or(cuda::subset_for(role, subset)),
      archive);
  const auto found = std::ranges::find(kept, path, &Member::path);
  // The linker makes do with a stub, and the loader does not.
  return found == kept.end() || (is_link_to_stub(*found) && !file.ends_with(".so"));
}

std::string what_is_kept(const cuda::Tree& tree, const cuda::Artifact& artifact) {
  if (artifact.is_installed()) return "headers of the wheel in " + artifact.wheel_folder().text();
  if (tree.subset_of(artifact) == Subset::slim) return "as with --slim";
  if (tree.platform.is_windows()) return "headers, import library";
  if (cuda::stub_made_for(artifact) != nullptr) return "headers, stub";
  if (cuda::is_known_to_lack_stub(artifact)) return "real library (no stub)";
  return cuda::is_known_to_have_stub(cuda::stem_of(artifact.name)) ? "headers, stub"
                                                                   : "what builds read";
}

bool is_link_to_stub(const Member& member) { return member.link_target.starts_with("stubs/"); }

bool has_only_real_libraries(const Members& members) {
  return std::ranges::any_of(members, is_shared_library, &Member::path) &&
         std::ranges::none_of(members, is_stub, &Member::path);
}

bool is_probably_outside(Subset subset, const Member& member, bool expects_stubs) {
  const auto& path = member.path;
  if (subset == Subset::all) return false;
  if (is_alt(path)) return true;
  if (subset == Subset::run_only) return !is_read_by_programs(path);
  if (subset == Subset::link_only) {
    if (!is_read_by_builds(path) || path.ends_with(".dll")) return true;
    // A small one, such as NVBLAS, may have no stub, and costs little.
    const bool is_large = member.size > 2 * limits::mebibyte;
    if (expects_stubs && is_large && !is_stub(path) &&
        (is_shared_library(path) || contains(path, "lapack")))
      return true;
  }
  return contains(name_of(path), "_static") && static_base(path) &&
         !is_known_to_lack_twin(name_of(path));
}

Members members_within(Subset subset, const Members& members) {
  switch (subset) {
    case Subset::slim: return slim_members(members);
    case Subset::link_only: return link_only_members(slim_members(members));
    case Subset::run_only: return run_only_members(members);
    case Subset::all: break;
  }
  return members;
}

bool has_all_of(Subset subset, const Members& members) {
  return std::ranges::none_of(members_within(subset, members), [](const Member& member) {
    return member.type == Member::Type::left_out;
  });
}

}  // namespace minictk::toolkit
