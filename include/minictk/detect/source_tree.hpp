#pragma once

#include <memory>
#include <string>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/detect/ignore_rules.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

// The .gitignore files that hold in a folder, innermost first.
struct IgnoreChain {
  Path folder;
  IgnoreRules rules;
  std::shared_ptr<const IgnoreChain> outer;
  // Of its rules and the outer ones.
  std::uint64_t digest = 0;

  bool ignores(const Path& path, bool is_folder) const;
};

struct SourceFile {
  Path path;
  Language language;
  // Judging every file would cost more than reading it, so that is left to the caller.
  std::shared_ptr<const IgnoreChain> ignores;
  // Its `fingerprint_of`, if listing it has shown that. Otherwise 0.
  std::uint64_t fingerprint = 0;
};

struct SourceTree {
  // Nearest first.
  std::vector<SourceFile> files = {};
  // Such as "the empty submodule ggml".
  Strings unread = {};
};

// The sources and build files beneath `root`. Leaves out the folders that git ignores, virtual
// environments, build folders and toolkits. A link to a folder outside is followed, but none beyond
// it.
SourceTree list_sources(const Path& root, unsigned threads = 1);
// Those of that folder alone.
std::vector<SourceFile> files_in(const Path& folder);

// Empty for what is no readable text file. Of a huge one, the start.
std::string read_source(const Path& file);

}  // namespace minictk::detect
