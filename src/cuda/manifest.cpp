#include "minictk/cuda/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"

namespace minictk::cuda {
namespace {

bool is_archive_entry(const Json& entry) {
  return entry.contains("relative_path") || entry.contains("sha256");
}

ArchiveInfo read_entry(ArchiveInfo info, const Json& entry, SourceName source) {
  if (source == SourceName::conda) {
    info.set_packages(packages_from_json(entry.value("packages", Json())));
    return info;
  }
  info.path = string_member(entry, "relative_path");
  info.sha256 = string_member(entry, "sha256");
  info.listed_in = string_member(entry, "origin");
  const auto size = entry.find("size");
  info.size =
      size != entry.end() && size->is_number() ? size->dump() : string_member(entry, "size");
  return info;
}

// 0: not for this CUDA. A variant for this very line beats one for its major.
int fit_of(const std::string& variant, const Version& cuda) {
  if (variant.empty()) return 1;
  const auto built_for =
      variant.starts_with("cuda") ? Version::parse(variant.substr(4)) : std::nullopt;
  if (!built_for || (*built_for)[0] != cuda[0]) return 0;
  return cuda.begins_with(*built_for) ? 1 + static_cast<int>(built_for->size()) : 1;
}

}  // namespace

Manifest Manifest::parse(std::string_view text, const std::string& product, const Version& release,
                         const std::string& origin, SourceName source) {
  const std::string hint =
      "check the mirror's address, and whether a proxy or login page answers in its place";
  if (trim(text).starts_with('<'))
    throw Error(ErrorKind::untrusted, origin + " is an HTML page, not a JSON manifest", hint);
  const auto json = parse_json(text, origin, ErrorKind::untrusted, hint);
  Manifest manifest{product, release};
  const auto add = [&](const ArchiveInfo& info, const Json& entry) {
    const auto longest = std::max(
        {info.name.size(), info.version.size(), info.platform_key.size(), info.variant.size()});
    if (manifest.archives.size() == limits::manifest_archives ||
        longest > limits::manifest_word_bytes) {
      throw Error(
          ErrorKind::untrusted,
          fmt::format("{} is past the limit of {} archives, or of {} bytes for a name or a version",
                      origin, limits::manifest_archives, limits::manifest_word_bytes),
          hint);
    }
    manifest.archives.push_back(read_entry(info, entry, source));
  };
  for (const auto& [name, component] : json.items()) {
    if (!json.is_object() || !component.is_object()) continue;
    ArchiveInfo info{name, string_member(component, "version"), "", "", "", "", ""};
    for (const auto& [key, platform] : component.items()) {
      if (!platform.is_object()) continue;
      info.platform_key = key;
      info.variant.clear();
      if (is_archive_entry(platform)) {
        add(info, platform);
        continue;
      }
      for (const auto& [variant, entry] : platform.items()) {
        info.variant = variant;
        if (!variant.empty() && is_archive_entry(entry)) add(info, entry);
      }
    }
  }
  if (manifest.archives.empty())
    throw Error(ErrorKind::untrusted, origin + " is no manifest: it lists no archive", hint);
  return manifest;
}

std::string Manifest::to_text() const {
  auto json = Json::object();
  for (const auto& info : archives) {
    auto& platform = json[info.name][info.platform_key];
    auto& entry = info.variant.empty() ? platform : platform[info.variant];
    entry = {{"relative_path", info.path}, {"sha256", info.sha256}, {"size", info.size}};
    if (!info.listed_in.empty()) entry["origin"] = info.listed_in;
    if (!info.packages.empty()) entry["packages"] = packages_to_json(info.packages);
  }
  for (const auto& info : archives) json[info.name].emplace("version", info.version);
  json.emplace("release_label", release.label());
  json.emplace("release_product", product);
  return json_text(json);
}

void Manifest::add_missing(const Manifest& other) {
  std::set<std::pair<std::string, std::string>> had;
  for (const auto& info : archives) had.emplace(info.name, info.platform_key);
  for (const auto& info : other.archives) {
    if (!had.contains({info.name, info.platform_key})) archives.push_back(info);
  }
  std::ranges::stable_sort(archives, {}, &ArchiveInfo::name);
}

Strings Manifest::names() const {
  Strings found;
  for (const auto& info : archives) {
    if (found.empty() || found.back() != info.name) found.push_back(info.name);
  }
  return found;
}

bool Manifest::has_platform(const Platform& platform, const Version& cuda) const {
  const auto keys = platform.keys(cuda);
  return std::ranges::any_of(
      archives, [&](const ArchiveInfo& info) { return contains(keys, info.platform_key); });
}

const ArchiveInfo* Manifest::find(const std::string& name, const Platform& platform,
                                  const Version& cuda) const {
  auto keys = platform.keys(cuda);
  if (!platform.is_windows()) keys.emplace_back("linux-all");
  keys.emplace_back("source");
  for (const auto& key : keys) {
    const ArchiveInfo* best = nullptr;
    for (const auto& info : archives) {
      if (info.name != name || info.platform_key != key) continue;
      if (fit_of(info.variant, cuda) > (best != nullptr ? fit_of(best->variant, cuda) : 0))
        best = &info;
    }
    if (best != nullptr) return best;
  }
  return nullptr;
}

}  // namespace minictk::cuda
