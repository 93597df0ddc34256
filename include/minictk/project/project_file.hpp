#pragma once

#include <optional>

#include "minictk/cuda/resolve.hpp"

namespace minictk::cli {

// minictk.toml.
struct ProjectFile {
  std::string cuda;
  Strings components;
  Strings with;
  std::vector<cuda::Platform> platforms;
  std::optional<cuda::Platform> target;
  bool slim = false;
  bool no_deps = false;
  bool skip_missing = false;
  bool no_patch_glibc = false;
  // Where each component is named, as "file:line".
  std::vector<std::pair<std::string, std::string>> places;

  // A mistake is an ErrorKind::request with its line.
  static ProjectFile parse(std::string_view text, const std::string& origin);
};

}  // namespace minictk::cli
