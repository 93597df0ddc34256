#include "minictk/source/conda/layout.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "minictk/base/text.hpp"

namespace minictk::source::conda {
namespace {

using Type = archive::Header::Type;
using ByPath = std::map<std::string, PackageFile>;

std::string relative_path(const std::string& link, const std::string& target) {
  const auto from = split(folder_of(link), "/");
  const auto to = split(target, "/");
  const auto [from_rest, to_rest] = std::ranges::mismatch(from, to);
  Strings steps(static_cast<std::size_t>(from.end() - from_rest), "..");
  steps.insert(steps.end(), to_rest, to.end());
  return join(steps, "/");
}

// Nothing if it only leads from conda's place for a file to NVIDIA's.
std::optional<std::string> new_link_target(const archive::Header& link, const std::string& path) {
  const auto target = follow_links(link.name, {{link.name, link.link}});
  // It leaves the package. Its new place is no deeper, so the writer will refuse it.
  if (!target) return link.link;
  const bool is_condas = target->starts_with("targets/") && !link.name.starts_with("targets/") &&
                         link.name.starts_with("lib/");
  const auto moved = nvidia_path(*target);
  if (is_condas || !moved || *moved == path) return std::nullopt;
  return relative_path(path, *moved);
}

// libcublas.so leads to libcublas.so.12.9.1.4, which is not there. Where there is a stub, the tree
// needs that name and the soname, and otherwise the link is of no use.
void account_for_absent_libraries(ByPath& files) {
  std::vector<archive::Header> dangling;
  for (const auto& [path, file] : files) {
    const auto& header = file.header;
    if (header.type == Type::symlink && folder_of(path) == "lib" && path.ends_with(".so") &&
        !files.contains("lib/" + header.link))
      dangling.push_back(header);
  }
  for (const auto& link : dangling) {
    const std::string name(name_of(link.name));
    if (!files.contains("lib/stubs/" + name) || !link.link.starts_with(name + ".")) {
      files.erase(link.name);
      continue;
    }
    const auto soname = link.link.substr(0, link.link.find('.', name.size() + 1));
    for (const auto& absent : {"lib/" + link.link, "lib/" + soname})
      files[absent] = {.header = {.name = absent}, .is_absent = true};
  }
}

}  // namespace

std::optional<std::string> nvidia_path(const std::string& path) {
  const auto steps = split(path, "/");
  if (steps.empty()) return std::nullopt;
  const auto& top = steps.front();
  if (top == "targets") {
    if (steps.size() < 4 || (steps[2] != "include" && steps[2] != "lib")) return std::nullopt;
    return join({steps.begin() + 2, steps.end()}, "/");
  }
  if (folder_of(path) == "lib/pkgconfig") return "pkg-config/" + steps.back();
  if (folder_of(path) == "info/licenses" && lower_case(steps.back()).starts_with("license"))
    return "LICENSE";
  if (contains({"info", "etc", "share"}, top) || steps.back().starts_with('.')) return std::nullopt;
  return path;
}

std::vector<PackageFile> in_nvidia_layout(const std::vector<PackageFile>& files,
                                          bool lacks_libraries) {
  ByPath moved;
  for (auto file : files) {
    auto& header = file.header;
    const auto path = nvidia_path(header.name);
    if (!path) continue;
    if (header.type == Type::symlink) {
      const auto target = new_link_target(header, *path);
      if (!target) continue;
      header.link = *target;
    }
    header.name = *path;
    moved.emplace(*path, std::move(file));
  }
  if (lacks_libraries) account_for_absent_libraries(moved);

  std::vector<PackageFile> result;
  result.reserve(moved.size());
  for (auto& [path, file] : moved) result.push_back(std::move(file));
  return result;
}

std::string nvidia_profile(std::string profile) {
  constexpr auto undone = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"$(_HERE_)/../$(_TARGET_DIR_)", "$(_HERE_)/.."},
      {"$(TOP)/../../bin:$(TOP)/../../$(_NVVM_BRANCH_)/bin:", "$(_HERE_):"},
      {"$(TOP)/bin:", ""},
      {"$(TOP)/include", "$(TOP)/$(_TARGET_DIR_)/include"},
      {"-L$(TOP)/lib", "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"},
  });
  if (!contains(profile, undone.front().first)) return profile;
  for (const auto& [condas, nvidias] : undone) profile = replace_all(profile, condas, nvidias);
  return profile;
}

}  // namespace minictk::source::conda
