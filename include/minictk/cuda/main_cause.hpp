#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// One line on the source file that causes most of a large download, and on how to do without.
// Nothing if the download is small, or the user has asked for most of it.
std::optional<std::string> main_cause_of(const std::vector<Artifact>& missing, const Tree& tree);

}  // namespace minictk::cuda
