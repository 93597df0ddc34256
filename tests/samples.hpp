#pragma once

#include "minictk/base/member.hpp"
#include "minictk/cuda/resolve.hpp"

namespace minictk {

// Has each of `names` for linux-64 and win-64.
inline cuda::Manifest manifest_of(const std::vector<unsigned>& release, const char* names) {
  cuda::Manifest manifest{"cuda", cuda::Version::of(release)};
  for (const auto& name : split(names, " ")) {
    for (const auto* key : {"linux-x86_64", "windows-x86_64"})
      manifest.archives.push_back(
          {name, "1", key, "", name + ".tar.xz", Sha256::of(name).hex(), "1"});
  }
  return manifest;
}

inline std::string names_of(const cuda::Tree& tree) {
  Strings names;
  for (const auto& artifact : tree.artifacts) names.push_back(artifact.name);
  return join(names, " ");
}

inline Member file_of(const std::string& path, std::string_view text, std::int64_t mtime = 1) {
  return {.path = path, .size = text.size(), .mtime = mtime, .hash = content_hash(text)};
}

inline Member link_of(const std::string& path, const std::string& target) {
  return {.path = path, .type = Member::Type::link, .link_target = target};
}

}  // namespace minictk
