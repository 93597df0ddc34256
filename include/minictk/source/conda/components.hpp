#pragma once

#include "minictk/cuda/tree.hpp"
#include "minictk/source/artifacts.hpp"
#include "minictk/source/conda/channel.hpp"

namespace minictk::source::conda {

// Takes some of a tree's components from conda-forge into the store, each as one entry in
// NVIDIA's layout. With `replace`, even if the store has it intact.
std::vector<Unpacked> fetch_components(const Channel& channel, const cuda::Tree& tree,
                                       const std::vector<cuda::Artifact>& artifacts, bool replace,
                                       unsigned threads);

// Says nothing of artifacts from another source.
void warn_of_missing_static_libraries(const cuda::Tree& tree,
                                      const std::vector<cuda::Artifact>& artifacts,
                                      Progress& progress);

}  // namespace minictk::source::conda
