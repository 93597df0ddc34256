#pragma once

#include <vector>

#include "minictk/redist/selection.hpp"

namespace minictk::install {

// minictk.lock: a selection for each platform.
struct LockFile {
  std::vector<redist::Selection> selections;

  // A mistake is an ErrorKind::request with its line.
  static LockFile parse(const std::string& text, const std::string& origin);
  std::string to_text() const;
  const redist::Selection* find(const redist::Platform& platform) const;
};

}  // namespace minictk::install
