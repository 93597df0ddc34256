// A binding's build file often names sources above its own folder, as "../../src/kernel.cu".
#pragma once

#include <string_view>
#include <vector>

#include "minictk/detect/source_tree.hpp"

namespace minictk::detect {

// The paths of sources that lead upwards, as they are written. The name in one may be a pattern
// such as "*.cu", or the folder "include". Another folder does not count: one that many projects
// share would bring in the needs of them all.
Strings sources_named_above(std::string_view build_file, Language language);

// Those that the top's own build files name, and that exist.
std::vector<SourceFile> list_sources_above(const Path& top, const std::vector<SourceFile>& files);

}  // namespace minictk::detect
