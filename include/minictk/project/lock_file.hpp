#pragma once

#include <vector>

#include "minictk/cuda/selection.hpp"

namespace minictk::install {

// minictk.lock: a selection for each platform.
struct LockFile {
  std::vector<cuda::Selection> selections;

  // A mistake is an ErrorKind::request with its line.
  static LockFile parse(const std::string& text, const std::string& origin);
  std::string to_text() const;
  const cuda::Selection* find(const cuda::Platform& platform) const;
};

}  // namespace minictk::install
