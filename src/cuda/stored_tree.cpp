// A tree as stamps, locks and bundles hold it. What an older one lacks is made up for here, so that
// no reader has to ask how old a tree is.

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/base/overloaded.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {
namespace {

// The needs and members that each component or group has gained since trees were first stored.
// clang-format off
constexpr auto later_additions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tileiras", "nvcc nvvm nvjitlink"}, {"profiler_api", "cudart nvprof"}, {"cupti", "cudart"},
    {"cuobjclient", "cufile"}, {"cuobjdump", "nvdisasm"}, {"nvprof", "cupti"},
    {"nvvp", "nvprof nvdisasm"}, {"cublas", "nvrtc"}, {"cufft", "nvjitlink"},
    {"compiler", "ctadvisor tileiras"}, {"libraries", "cufile cuobjclient nvfatbin opencl"},
    {"command_line", "nvprof"}, {"visual", "nvvp"}, {"tools", "cufile"},
});
// clang-format on

// A wheel is stored like an archive, of this product and platform.
constexpr auto wheel_mark = "wheel";

Version version_member(const Json& object, const char* key) {
  const auto text = string_member(object, key);
  if (const auto version = Version::parse(text)) return *version;
  throw BadValue({key}, fmt::format("'{}' must be a version, not {}", key, in_quotes(text)));
}

bool flag_member(const Json& object, const char* key) {
  const auto member = object.find(key);
  if (member != object.end() && !member->is_boolean())
    throw BadValue({key}, fmt::format("'{}' must be true or false", key));
  return member != object.end() && member->get<bool>();
}

Strings names_member(const Json& object, const char* key) {
  Strings names;
  for (const auto& name : object.value(key, Json::array())) {
    if (!name.is_string()) throw BadValue({key}, fmt::format("'{}' must list names", key));
    names.push_back(name.get<std::string>());
  }
  return names;
}

Json artifact_json(const Artifact& artifact) {
  Json json = {{"name", artifact.name},
               {"version", artifact.version},
               {"product", artifact.product},
               {"release", artifact.release.label()},
               {"platform", artifact.platform_key}};
  const auto add_file = [&](const std::string& path) {
    json.update({{"path", path}, {"sha256", artifact.sha256.hex()}, {"size", artifact.size}});
  };
  std::visit(Overloaded{[&](const Archive& archive) { add_file(archive.path); },
                        [&](const CondaPackages& conda) {
                          json["packages"] = packages_to_json(conda.packages);
                        },
                        [&](const InstalledWheel& wheel) {
                          json.update({{"product", wheel_mark}, {"platform", wheel_mark}});
                          add_file(wheel.folder.text().substr(1));
                        }},
             artifact.origin);
  if (!artifact.variant.empty()) json["variant"] = artifact.variant;
  if (artifact.for_target) json["for_target"] = true;
  if (artifact.keeps_library) json["keeps_library"] = true;
  return json;
}

Artifact read_artifact(const Json& json, SourceName source) {
  require_only(json, {"name", "version", "product", "release", "platform", "path", "sha256", "size",
                      "variant", "for_target", "keeps_library", "packages"});
  const auto text = [&](const char* key) { return string_member(json, key); };
  const auto size = json.value("size", Json());
  ArchiveInfo info{text("name"),
                   text("version"),
                   text("platform"),
                   text("variant"),
                   text("path"),
                   text("sha256"),
                   size.is_string() ? text("size") : size.dump()};
  const bool is_wheel = text("product") == wheel_mark;
  if (source == SourceName::conda && !is_wheel)
    info.set_packages(packages_from_json(json.value("packages", Json())));
  const auto release = version_member(json, "release");
  auto artifact = Artifact::check(info, text("product"), release);
  if (is_wheel) {
    artifact = Artifact::of_wheel(info.name, info.version, Path("/" + artifact.archive().path),
                                  artifact.sha256);
    artifact.release = release;
  }
  artifact.for_target = flag_member(json, "for_target");
  artifact.keeps_library = flag_member(json, "keeps_library");
  return artifact;
}

bool is_tool(std::string_view stem) {
  const auto* component = find_component(stem);
  return component != nullptr && component->kind == Component::Kind::tool;
}

void note_later_needs(Tree& tree) {
  std::set<std::pair<std::string, bool>> held;
  for (const auto& artifact : tree.artifacts)
    held.emplace(stem_of(artifact.name), artifact.for_target);
  for (const auto& [owner, added] : later_additions) {
    for (const auto& stem : split(added, " ")) {
      // In a cross toolkit, what a component needs lies on that component's side.
      const bool is_group = !group_members(owner).empty();
      const bool for_target = tree.target && !is_tool(is_group ? stem : owner);
      if (!held.contains({stem, for_target}) &&
          !contains(tree.absent, for_target ? stem + "-target" : stem))
        tree.later_needs.emplace(owner, stem);
    }
  }
}

// A tool has its version under its own name. An empty tree has no release, or once had "0".
void read_kind_and_version(const Json& json, Tree& tree) {
  for (const auto& row : tool_rows) {
    const std::string name(row.name);
    if (!json.contains(name)) continue;
    tree.kind = row.kind;
    tree.version = version_member(json, name.c_str());
    const bool has_its_source = tree.source == SourceName::conda || row.kind == TreeKind::compat;
    if (!has_its_source || tree.artifacts.size() != 1)
      throw BadValue({"components"},
                     fmt::format("a {} is one component from conda-forge", row.role));
    return;
  }
  if (!tree.artifacts.empty() || json.value("cuda", Json("0")) != "0")
    tree.version = version_member(json, "cuda");
  if (tree.artifacts.empty() && tree.version.size() < 2) tree.kind = TreeKind::empty;
}

}  // namespace

Json Tree::to_json() const {
  Json json = {{"platform", platform.name}, {"slim", is_slim()}, {"patch_glibc", patch_glibc}};
  if (version.size() > 0)
    json[std::string(tool() != nullptr ? tool()->name : "cuda")] = version.label();
  json["components"] = Json::array();
  if (subset != Subset::all) json[row_of(subset).json_key()] = true;
  if (source != SourceName::nvidia) json["source"] = source_name(source);
  if (is_beside_torch) json["beside_torch"] = true;
  if (is_on_demand) json["on_demand"] = offers;
  if (target) json["target"] = target->name;
  if (!absent.empty()) json["absent"] = absent;
  for (const auto& artifact : artifacts) json["components"].push_back(artifact_json(artifact));
  return json;
}

Tree Tree::from_json(const Json& json) {
  Strings keys{"cuda",   "platform",   "target", "beside_torch", "patch_glibc",
               "absent", "components", "source", "on_demand"};
  for (const auto& row : tool_rows) keys.emplace_back(row.name);
  for (const auto& row : subset_rows) keys.push_back(row.json_key());
  require_only(json, keys);
  const auto platform_member = [&](const char* key) {
    try {
      return Platform::parse(string_member(json, key));
    } catch (const Error& error) {
      throw BadValue({key}, error.what());
    }
  };
  Tree tree{.version = {}, .platform = platform_member("platform")};
  if (json.contains("source") && json["source"] != source_name(SourceName::conda))
    throw BadValue({"source"}, "its source is unknown to this minictk, which may be too old");
  if (json.contains("source")) tree.source = SourceName::conda;
  if (json.contains("target")) tree.target = platform_member("target");
  for (const auto& row : subset_rows) {
    if (flag_member(json, row.json_key().c_str())) tree.subset = row.subset;
  }
  tree.is_beside_torch = flag_member(json, "beside_torch");
  tree.patch_glibc = flag_member(json, "patch_glibc");
  tree.absent = names_member(json, "absent");
  tree.is_on_demand = json.contains("on_demand");
  tree.offers = names_member(json, "on_demand");

  const auto components = json.find("components");
  if (components == json.end() || !components->is_array() || components->size() > 1000) {
    throw BadValue({"components"}, "'components' must list at most 1000 archives");
  }
  for (const auto& entry : *components) {
    try {
      auto artifact = read_artifact(entry, tree.source);
      if (tree.find(artifact.label()) != nullptr)
        throw BadValue({"name"}, in_quotes(artifact.name) + " is listed twice");
      if (artifact.for_target && !tree.target)
        throw BadValue({"for_target"}, "'for_target' needs a target");
      tree.artifacts.push_back(std::move(artifact));
    } catch (const BadValue& error) {
      throw error.within({"components", std::to_string(tree.artifacts.size())});
    }
  }
  read_kind_and_version(json, tree);
  note_later_needs(tree);
  std::ranges::sort(tree.artifacts, {}, &Artifact::label);
  return tree;
}

}  // namespace minictk::cuda
