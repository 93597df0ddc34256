#include "minictk/cuda/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"
#include "minictk/base/overloaded.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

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

Artifact read_artifact(const Json& json, Source source) {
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
  if (source == Source::conda && !is_wheel)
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

}  // namespace

std::string Tree::key() const {
  auto identity = fmt::format("{} {} target={} slim={} patch_glibc={}\n", version.label(),
                              platform.name, target ? target->name : "", is_slim(), patch_glibc);
  if (subset != Subset::all && !is_slim()) identity += row_of(subset).json_key() + "\n";
  if (source != Source::nvidia) identity += source_name(source) + "\n";
  if (is_beside_torch) identity += "beside_torch\n";
  for (const auto& artifact : artifacts) {
    identity += fmt::format("{} {}\n", artifact.label(), artifact.sha256.hex());
    if (artifact.keeps_library) identity += "keeps_library\n";
  }
  return fmt::format("minictk-v1-{}{}-{}-{}", is_compiler ? "gcc-" : "", version.label(),
                     platform.name, Sha256::of(identity).hex().substr(0, 20));
}

Subset Tree::subset_of(const Artifact& artifact) const {
  return wider_subset_for(stem_of(artifact.name), subset, platform.is_windows())
      .value_or(least_subset_of(artifact));
}

Subset Tree::least_subset_of(const Artifact& artifact) const {
  if (artifact.keeps_library && has_stubs()) return row_of(subset).parent;
  return subset_for(artifact.role, subset);
}

std::uint64_t Tree::max_download_size_of(const Artifact& artifact) const {
  return artifact.is_archive() ? artifact.size : size_of(artifact.packages(subset_of(artifact)));
}

const Artifact* Tree::find(const std::string& label) const {
  const auto found = std::ranges::find(artifacts, label, &Artifact::label);
  return found == artifacts.end() ? nullptr : &*found;
}

bool Tree::has(const std::string& stem) const {
  if (!is_of_use_in(subset, stem)) return false;
  const auto carrier = shipped_in(stem, version, platform, source);
  return std::ranges::any_of(artifacts, [&](const Artifact& artifact) {
    return !artifact.for_target && stem_of(artifact.name) == carrier;
  });
}

bool Tree::is_same_release_as(const Tree& other) const {
  return version == other.version && platform == other.platform && target == other.target &&
         source == other.source;
}

Tree Tree::extended_by(const Tree& other) const {
  auto extended = *this;
  if (!is_same_release_as(other)) return extended;
  for (const auto& artifact : other.artifacts) {
    if (find(artifact.label()) == nullptr && !artifact.is_installed())
      extended.artifacts.push_back(artifact);
  }
  std::ranges::sort(extended.artifacts, {}, &Artifact::label);
  return extended;
}

Manifest Tree::manifest_of(const std::string& product) const {
  Manifest manifest{product, version};
  for (const auto& artifact : artifacts) {
    if (artifact.product != product) continue;
    manifest.release = artifact.release;
    manifest.archives.push_back(artifact.as_listed());
  }
  return manifest;
}

std::vector<Manifest> Tree::product_manifests() const {
  std::vector<Manifest> manifests;
  for (const auto& artifact : artifacts) {
    if (artifact.is_product()) manifests.push_back(manifest_of(artifact.product));
  }
  return manifests;
}

std::string Tree::title() const {
  if (version[0] == 0) return "an empty toolkit";
  return (is_compiler ? "GCC " : "CUDA ") + version.label();
}

std::string Tree::summary() const {
  return fmt::format("{} for {}{}{}", title(), platform.name,
                     source == Source::conda ? " from conda-forge" : "",
                     subset == Subset::all ? "" : fmt::format(", {}", row_of(subset).name));
}

std::string Tree::description() const {
  Strings labels;
  for (const auto& artifact : artifacts) labels.push_back(artifact.label());
  return fmt::format("{} ({})", summary(), join(labels, ", "));
}

bool Tree::operator==(const Tree& other) const { return to_json() == other.to_json(); }

Json Tree::to_json() const {
  Json json = {{is_compiler ? "gcc" : "cuda", version.label()},
               {"platform", platform.name},
               {"slim", is_slim()},
               {"patch_glibc", patch_glibc}};
  json["components"] = Json::array();
  if (subset != Subset::all) json[row_of(subset).json_key()] = true;
  if (source != Source::nvidia) json["source"] = source_name(source);
  if (is_beside_torch) json["beside_torch"] = true;
  if (target) json["target"] = target->name;
  if (!absent.empty()) json["absent"] = absent;
  for (const auto& artifact : artifacts) json["components"].push_back(artifact_json(artifact));
  return json;
}

Tree Tree::from_json(const Json& json) {
  Strings keys{"cuda",   "platform",   "target", "beside_torch", "patch_glibc",
               "absent", "components", "source", "gcc"};
  for (const auto& row : subset_rows) keys.push_back(row.json_key());
  require_only(json, keys);
  const auto platform_member = [&](const char* key) {
    try {
      return Platform::parse(string_member(json, key));
    } catch (const Error& error) {
      throw BadValue({key}, error.what());
    }
  };
  const bool is_compiler = json.contains("gcc");
  Tree tree{version_member(json, is_compiler ? "gcc" : "cuda"), platform_member("platform")};
  tree.is_compiler = is_compiler;
  if (json.contains("source") && json["source"] != source_name(Source::conda))
    throw BadValue({"source"}, "its source is unknown to this minictk, which may be too old");
  tree.source = parse_source(string_member(json, "source"));
  if (json.contains("target")) tree.target = platform_member("target");
  for (const auto& row : subset_rows) {
    if (flag_member(json, row.json_key().c_str())) tree.subset = row.subset;
  }
  tree.is_beside_torch = flag_member(json, "beside_torch");
  tree.patch_glibc = flag_member(json, "patch_glibc");
  for (const auto& name : json.value("absent", Json::array())) {
    if (!name.is_string()) throw BadValue({"absent"}, "'absent' must list names");
    tree.absent.push_back(name.get<std::string>());
  }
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
  if (is_compiler && (tree.source != Source::conda || tree.artifacts.size() != 1))
    throw BadValue({"components"}, "a compiler is one component from conda-forge");
  std::ranges::sort(tree.artifacts, {}, &Artifact::label);
  return tree;
}

}  // namespace minictk::cuda
