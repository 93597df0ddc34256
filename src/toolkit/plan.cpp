#include "minictk/toolkit/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/toolkit/compiler_plan.hpp"
#include "minictk/toolkit/formats.hpp"
#include "minictk/toolkit/rewrites.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::toolkit {
namespace {

using cuda::Artifact;

std::optional<std::string> inside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) ? std::optional(std::string(path.substr(folder.size())))
                                  : std::nullopt;
}

bool is_left_out(const Member& member) { return member.type == Member::Type::left_out; }

struct Owned {
  Item item;
  // The component that it came from.
  std::string owner;
};

class Planner {
 public:
  Planner(const cuda::Tree& tree, const ReadFile& read) : tree_(tree), read_(read) {}

  void add_component(const Artifact& artifact, const store::Entry& entry) {
    owner_ = artifact.label();
    stem_ = cuda::stem_of(artifact.name);
    const auto files = entry.files();
    const auto subset = tree_.subset_of(artifact);
    auto members = members_within(subset, entry.members);
    drop_what_was_left_out(members);
    const auto exports = subset == Subset::all
                             ? CMakePatches()
                             : patch_cmake_exports(members, [&](const std::string& path) {
                                 return read_(files / path);
                               });
    std::erase_if(members, [&](const Member& member) {
      return exports.contains(member.path) && exports.at(member.path).empty();
    });
    if (row_of(subset).has_stubs && !tree_.is_on_demand && has_only_real_libraries(members))
      plan_.without_stub.push_back(owner_);
    const auto links = tree_.platform.is_windows() ? links_among(members) : Links();
    std::optional<Member> largest;
    for (const auto& listed : members) {
      const auto* member =
          links.contains(listed.path) ? file_behind(listed, links, members) : &listed;
      if (member == nullptr) continue;
      plan_.mtime = std::max(plan_.mtime, member->mtime);
      for (auto& path : places_of(listed.path, artifact)) {
        Item item{*member, member->is_file() ? std::optional(files / member->path) : std::nullopt};
        item.member.path = std::move(path);
        if (exports.contains(listed.path))
          item = text_item(item.member.path, exports.at(listed.path), member->mtime);
        if (row_of(subset).has_stubs && is_link_to_stub(*member)) hide_from_loader(item.member);
        const auto* placed = add(rewritten(std::move(item), artifact));
        if (placed != nullptr && placed->is_file() && (!largest || placed->size > largest->size))
          largest = *placed;
      }
    }
    if (largest) plan_.probes.push_back(*largest);
    if (!artifact.for_target) add_launchers(members);
    if (artifact.is_installed()) add_pkg_config_files(members, artifact);
  }

  // Only libraries arrive, and only beside their headers can they be linked. So what one project
  // has loaded changes no build of another that shares the root.
  void add_arrival(const Arrival& arrival, const store::Entry& entry) {
    for (const auto& member : members_within(arrival.subset, entry.members)) {
      const auto path = linux_places(member.path).back();
      const bool is_static = path.ends_with(".a") && arrival.subset == Subset::all;
      if (folder_of(path) != "lib" || is_left_out(member) ||
          !(is_static || is_shared_library(path)))
        continue;
      if (!member.is_file() && path.ends_with(".so") && !tree_.has(arrival.stem)) {
        const auto place = fmt::format("{}/{}", runtime_folder, name_of(path));
        items_.try_emplace(place,
                           Owned{link_item(place, "../lib/" + member.link_target), arrival.stem});
        continue;
      }
      if (items_.contains(path) && !is_link_to_stub(items_.at(path).item.member)) continue;
      Item item{member,
                member.is_file() ? std::optional(entry.files() / member.path) : std::nullopt};
      item.member.path = path;
      items_[path] = {std::move(item), arrival.stem};
    }
  }

  TreePlan finish() {
    owner_ = "minictk";
    add_version_files();
    if (!tree_.platform.is_windows()) add_linux_links();
    if (const auto nvcc = items_.find("bin/nvcc");
        nvcc != items_.end() && nvcc->second.item.member.is_file())
      plan_.probes.push_back(nvcc->second.item.member);

    Members members{{.path = std::string(records_folder)}};
    for (auto& [key, owned] : items_) {
      members.push_back({.path = key,
                         .type = owned.item.member.type,
                         .link_target = owned.item.member.link_target});
      plan_.items.push_back(std::move(owned.item));
    }
    if (const auto conflict = find_conflict(members)) {
      throw Error(ErrorKind::untrusted, "these components cannot share one toolkit: " + *conflict,
                  "fetch them into separate toolkits");
    }
    return std::move(plan_);
  }

 private:
  void drop_what_was_left_out(Members& members) {
    if (std::erase_if(members, is_left_out) == 0) return;
    plan_.warnings.push_back(
        fmt::format("the cache has {} without files that some builds need; `minictk fetch "
                    "--reinstall` gets them",
                    owner_));
  }

  // A Windows tree has no links: each becomes the file that it leads to.
  static const Member* file_behind(const Member& link, const Links& links, const Members& members) {
    const auto target = follow_links(link.path, links).value_or("");
    const auto found = std::ranges::lower_bound(members, target, {}, &Member::path);
    return found != members.end() && found->path == target && found->is_file() ? &*found : nullptr;
  }

  // The loader seeks a library by its versioned name, also in a RUNPATH that leads to lib/.
  static void hide_from_loader(Member& link) {
    if (link.path.ends_with(".so")) return;
    link.link_target = fmt::format("../{}/{}", folder_of(link.path), link.link_target);
    link.path = fmt::format("{}/{}", link_stubs_folder, name_of(link.path));
  }

  std::string host_folder() const { return "targets/" + tree_.platform.folder_in(tree_.version); }

  std::string target_folder() const {
    return "targets/" + tree_.target.value_or(tree_.platform).folder_in(tree_.version) + "/";
  }

  Strings places_of(const std::string& path, const Artifact& artifact) const {
    if (path == "LICENSE") return {"licenses/" + artifact.label() + "/LICENSE"};
    if (path == "version.json" || path == "version.txt") return {};
    auto places = tree_.platform.is_windows() ? windows_places(path) : linux_places(path);
    // The code that nvcc generates includes this from the target's folder.
    if (tree_.target && !artifact.for_target && path == "include/fatbinary_section.h")
      places.push_back(target_folder() + path);
    if (!artifact.for_target) return places;
    std::erase_if(places, [](const std::string& place) {
      return !place.starts_with("include/") && !place.starts_with("lib/");
    });
    for (auto& place : places) place.insert(0, target_folder());
    return places;
  }

  // Old releases of some products hold a folder of libraries for each CUDA major.
  std::optional<std::string> for_this_major(const std::string& path) const {
    return path.starts_with("lib/1") ? inside(path, fmt::format("lib/{}/", tree_.version[0]))
                                     : std::nullopt;
  }

  Strings linux_places(const std::string& path) const {
    if (const auto name = inside(path, "pkg-config/")) {
      Strings places{"lib/pkgconfig/" + *name};
      const auto dash = name->rfind('-');
      if (name->ends_with(".pc") && dash != std::string::npos &&
          cuda::Version::parse(name->substr(dash + 1, name->size() - dash - 4))) {
        places.push_back("lib/pkgconfig/" + name->substr(0, dash) + ".pc");
      }
      return places;
    }
    // lib64 is a link to lib, so these files are still found where the archive had them.
    if (const auto rest = inside(path, "lib64/")) return {"lib/" + *rest};
    if (const auto rest = for_this_major(path)) return {path, "lib/" + *rest};
    return {path};
  }

  Strings windows_places(const std::string& path) const {
    if (path.starts_with("visual_studio_integration/")) return {"extras/" + path};
    Strings places{path};
    if (folder_of(path) == "lib" || for_this_major(path)) {
      const auto name = name_of(path);
      if (name.ends_with(".lib"))
        places.push_back(fmt::format("lib/{}/{}", tree_.platform.folder, name));
      if (name.ends_with(".dll")) places.push_back(fmt::format("bin/{}", name));
    }
    if (stem_ == "cupti" && path.starts_with("lib/")) {
      // The installer's folder was renamed in 13.4.
      const auto name = name_of(path);
      places.push_back(fmt::format("extras/CUPTI/lib64/{}", name));
      if (tree_.version >= cuda::Version::of({13, 4}))
        places.push_back(fmt::format("extras/CUPTI/lib/{}/{}", tree_.platform.folder, name));
      if (name.ends_with(".dll")) places.push_back(fmt::format("bin/{}", name));
    }
    if (stem_ == "cupti" && path.starts_with("include/")) places.push_back("extras/CUPTI/" + path);
    return places;
  }

  Item rewritten(Item item, const Artifact& artifact) {
    const auto& member = item.member;
    if (!item.source || member.size > limits::document_bytes) return item;
    const bool is_pc =
        member.path.ends_with(".pc") && folder_of(member.path).ends_with("lib/pkgconfig");
    const bool is_math = tree_.patch_glibc && member.path.ends_with("include/crt/math_functions.h");
    if (!is_pc && !is_math) return item;
    const auto original = read_(*item.source);
    auto text =
        is_math ? patch_math_header(original)
                : make_pkg_config_movable(original, artifact.for_target ? "../../../.." : "../..");
    if (is_pc && tree_.version[0] >= 13) text = with_cccl_in_cflags(text);
    if (text == original) return item;
    if (is_math) plan_.patched.push_back(member.path);
    return text_item(member.path, std::move(text), member.mtime);
  }

  // Null if the path was taken.
  const Member* add(Item item) {
    auto key = tree_.platform.is_windows() ? lower_case(item.member.path) : item.member.path;
    if (const auto earlier = items_.find(key); earlier != items_.end()) {
      const auto& [kept, owner] = earlier->second;
      if (kept.member.hash != item.member.hash ||
          kept.member.link_target != item.member.link_target) {
        plan_.warnings.push_back(
            fmt::format("{} and {} ship different files at {}; keeping that of {}", owner, owner_,
                        in_quotes(key), owner));
      }
      return nullptr;
    }
    auto& added = items_[key] = {std::move(item), owner_};
    return &added.item.member;
  }

  // A wheel has none. As in NVIDIA's own, a library of the toolkit has CUDA's version there.
  void add_pkg_config_files(const Members& members, const Artifact& wheel) {
    const auto line = tree_.version.line().label();
    const auto version = cuda::WantedProduct::parse(stem_) ? wheel.version : line;
    for (const auto& member : members) {
      const auto file = inside(member.path, "lib/stubs/lib");
      if (!file || !lower_case(*file).starts_with(stem_)) continue;
      const auto library = file->substr(0, file->rfind(".so"));
      auto text = pkg_config_for(library, version);
      if (tree_.version[0] >= 13) text = with_cccl_in_cflags(text);
      const auto name = lower_case(library);
      for (auto& path : linux_places(fmt::format("pkg-config/{}-{}.pc", name, line)))
        add(text_item(std::move(path), text, member.mtime));
    }
  }

  void add_version_files() {
    Json versions = {{"cuda", {{"name", "CUDA SDK"}, {"version", tree_.version.label()}}}};
    for (const auto& artifact : tree_.artifacts) {
      versions.emplace(artifact.name, Json{{"name", artifact.name}, {"version", artifact.version}});
    }
    add(text_item("version.json", json_text(versions), plan_.mtime));
    add(text_item("version.txt", "CUDA Version " + tree_.version.label() + "\n", plan_.mtime));
  }

  void add_linux_links() {
    plan_.folders = {"lib"};
    add(link_item("lib64", "lib"));
    if (!tree_.is_for_builds()) return;
    add_installers_links();
    add_linker_links();
    add_links_for_compilers();
    if (tree_.has_stubs()) add_links_beside_stubs();
  }

  void add_installers_links() {
    plan_.folders.insert(plan_.folders.begin(), "include");
    add(link_item(host_folder() + "/include", "../../include"));
    // Apart from lib/stubs, which CMake writes into RUNPATH: there it would hide a real driver.
    for (const std::string stub : {"stubs/libcuda.so", "stubs/libnvidia-ml.so"}) {
      if (items_.contains("lib/" + stub)) add(link_item(stub + ".1", "../lib/" + stub));
    }
    if (tree_.has("cupti")) {
      add(link_item("extras/CUPTI/include", "../../include"));
      add(link_item("extras/CUPTI/lib64", "../../lib"));
    }
  }

  void add_linker_links() {
    plan_.folders.emplace_back(folder_of(linker_folder));
    plan_.folders.emplace_back(linker_folder);
    std::map<std::string, std::string> libraries;
    for (const auto& [path, owned] : items_) {
      const std::string name(name_of(path));
      if (!is_shared_library(path) && !path.ends_with(".a")) continue;
      if (folder_of(path) == "lib") libraries[name] = path;
      if (folder_of(path) == "lib/stubs") libraries.emplace(name, path);
    }
    for (const auto& [name, path] : libraries)
      add(link_item(fmt::format("{}/{}", linker_folder, name), "../../" + path));
    add(link_item(fmt::format("{}64", linker_folder), "lib"));
  }

  std::set<std::string> names_in(const std::string& folder) const {
    std::set<std::string> names;
    for (const auto& [path, owned] : items_) {
      if (const auto rest = inside(path, folder + "/"))
        names.insert(rest->substr(0, rest->find('/')));
    }
    return names;
  }

  // Folders of links, and not links to folders: CMake follows those. It gives no RPATH for the
  // folder that nvcc links from, and no -I for one in which the compiler looks by itself.
  void add_links_for_compilers() {
    const auto libraries = host_folder() + "/lib";
    plan_.folders.insert(plan_.folders.end(),
                         {"targets", host_folder(), libraries, std::string(headers_folder)});
    for (const auto& name : names_in("lib"))
      add(link_item(fmt::format("{}/{}", libraries, name), "../../../lib/" + name));

    // CUDA 13 keeps Thrust in include/cccl.
    std::map<std::string, std::string> headers;
    for (const auto& name : names_in("include")) headers[name] = "../include/" + name;
    for (const auto& name : names_in("include/cccl"))
      headers.emplace(name, "../include/cccl/" + name);
    for (const auto& [name, target] : headers)
      add(link_item(fmt::format("{}/{}", headers_folder, name), target));
  }

  static std::string sh_launcher(const std::string& tool) {
    return fmt::format("{}exec \"${{self%/*}}\"/../{} \"$@\"\n", script_that_finds_itself,
                       shell_word(tool));
  }

  // For the tools that an archive keeps outside bin/, as Nsight's does. A link would hide from them
  // where they lie.
  void add_launchers(Members members) {
    const bool for_windows = tree_.platform.is_windows();
    std::erase_if(members, [&](const Member& member) {
      const auto& path = member.path;
      const bool is_program =
          for_windows ? (path.ends_with(".exe") || path.ends_with(".bat")) && !contains(path, "%")
                      : member.type != Member::Type::file;
      return !is_program || path.starts_with("nvvm/") ||
             cuda::owner_of_tool(replace_all(name_of(path), ".bat", "")) != stem_;
    });
    std::ranges::stable_sort(
        members, {}, [](const Member& member) { return std::ranges::count(member.path, '/'); });
    for (const auto& tool : members) {
      const auto name = name_of(tool.path);
      const auto path = fmt::format("bin/{}", for_windows ? name.substr(0, name.size() - 4) : name);
      if (items_.contains(path) || items_.contains(lower_case(path) + ".exe") ||
          items_.contains(lower_case(path) + ".bat"))
        continue;
      auto launcher = for_windows
                          ? text_item(path + ".bat",
                                      fmt::format("@\"%~dp0../{}\" %*\r\n", tool.path), plan_.mtime)
                          : text_item(path, sh_launcher(tool.path), plan_.mtime);
      launcher.member.type = Member::Type::program;
      add(std::move(launcher));
    }
  }

  void add_links_beside_stubs() {
    plan_.folders.emplace_back(runtime_folder);
    plan_.folders.emplace_back(link_stubs_folder);
    std::vector<Item> links;
    const auto stubs = (tree_.target ? target_folder() : "") + "lib/stubs";
    for (const auto& [path, owned] : items_) {
      const auto name = name_of(path);
      if (folder_of(path) == "lib" && is_shared_library(path) &&
          !is_link_to_stub(owned.item.member))
        links.push_back(link_item(fmt::format("{}/{}", runtime_folder, name), "../" + path));
      if (folder_of(path) == stubs && (name == "libcuda.so" || name == "libnvidia-ml.so"))
        links.push_back(link_item(fmt::format("{}/{}.1", link_stubs_folder, name), "../" + path));
    }
    for (auto& link : links) add(std::move(link));
  }

  const cuda::Tree& tree_;
  const ReadFile& read_;
  std::string owner_;
  std::string stem_;
  std::map<std::string, Owned> items_;
  TreePlan plan_;
};

TreePlan plan_as_it_is(const store::Entry& entry) {
  TreePlan plan;
  for (const auto& member : entry.members) {
    plan.mtime = std::max(plan.mtime, member.mtime);
    plan.items.push_back(
        {member, member.is_file() ? std::optional(entry.files() / member.path) : std::nullopt});
  }
  return plan;
}

}  // namespace

Item link_item(std::string path, std::string target) {
  return {{.path = std::move(path), .type = Member::Type::link, .link_target = std::move(target)}};
}

Item text_item(std::string path, std::string text, std::int64_t mtime) {
  const Member member{std::move(path), Member::Type::file, text.size(), mtime, content_hash(text)};
  return {member, std::nullopt, std::move(text)};
}

TreePlan plan_tree(const cuda::Tree& tree, const store::Entries& entries, const ReadFile& read,
                   const std::vector<ArrivedFiles>& arrived) {
  if (tree.kind == cuda::TreeKind::gcc) return plan_compiler(tree, entries.at(0), read);
  if (tree.tool() != nullptr) return plan_as_it_is(entries.at(0));
  Planner planner(tree, read);
  for (std::size_t i = 0; i < entries.size(); ++i)
    planner.add_component(tree.artifacts[i], entries[i]);
  for (const auto& [arrival, entry] : arrived) planner.add_arrival(arrival, entry);
  return planner.finish();
}

}  // namespace minictk::toolkit
