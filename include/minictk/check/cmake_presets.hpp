#pragma once

#include <optional>
#include <string>

#include "minictk/base/path.hpp"

namespace minictk::check {

// The folder of a preset of CMake's, in the presets of the folder `sources`. Nothing if it is not
// there, or rests on more than the preset's name and that folder.
std::optional<Path> folder_of_preset(const Path& sources, const std::string& name,
                                     bool is_for_building);

}  // namespace minictk::check
