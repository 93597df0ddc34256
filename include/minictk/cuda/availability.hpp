#pragma once

#include <string_view>

#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// Whether NVIDIA's own manifest is expected to have this component or product. It tells a mirror's
// gap from what never was, and decides nothing where a manifest has the archive.
bool is_published(std::string_view stem, const Platform& platform, const Version& cuda);

// Those of its `absent` that are published, so that only the mirror or the source lacks them.
// Without culibos, unless the tree has a static library that needs it.
Strings gaps_in(const Tree& tree);

// A gap without which one of the tree's artifacts cannot work.
struct Hole {
  std::string artifact;
  std::string need;
};
std::optional<Hole> find_hole(const Tree& tree, const Strings& ignored = {});

}  // namespace minictk::cuda
