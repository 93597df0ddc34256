#pragma once

#include <string>
#include <vector>

#include "minictk/detect/detect.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {

struct ScannedFile {
  // From the project's top.
  std::string path;
  Language language = Language::c;
  FileMentions mentions = {};
};

// Decides what is needed, and what is only suggested. Nothing here does any I/O.
//
// A small component is always taken, since a failed build costs more than its download. A large one
// is only suggested if all that mentions it is optional: an option or a feature that is off, a
// binding, or a vendored example. A product such as cuDNN is only suggested under any condition.
// One that the project itself builds is neither.
//
// `files` are nearest first, and hold every build file.
Detection weigh(const std::vector<ScannedFile>& files);

}  // namespace minictk::detect
