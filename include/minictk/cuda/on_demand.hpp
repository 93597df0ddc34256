#pragma once

#include <optional>

#include "minictk/cuda/artifact.hpp"
#include "minictk/cuda/source_name.hpp"
#include "minictk/cuda/tree.hpp"

namespace minictk::cuda {

// What an on-demand toolkit has from the start, and what it only offers. Its real libraries arrive
// when a program first loads them.

// Each can arrive: the toolkit's own shared libraries, cuDNN and NCCL.
const Strings& offered_libraries();
// By any of its names.
bool can_arrive(const std::string& name);

// Such a library, or any product.
bool is_offered_or_product(const std::string& name);
// Those for which the loader must not go on to another CUDA, even once the tree has been removed.
// That is all of them, unless a wheel has one or the user has left it out.
Strings libraries_to_watch(const Tree& tree, const Strings& without);

// What it takes though nothing asks for it.
Strings taken_unasked(SourceName source);

// A library of which conda-forge has no stub, so that minictk makes one from its headers.
struct MadeStub {
  std::string_view stem;
  // As its functions begin, and its file after "lib".
  std::string_view functions;
  std::string_view library;
  // Of its soname. Without one, that has CUDA's major.
  std::optional<unsigned> number = {};
};

// The same artifact, unless it is such a library. Then it is only the package with the headers.
Artifact without_real_library(Artifact artifact);
// Null unless the artifact has come from that.
const MadeStub* stub_made_for(const Artifact& artifact);

}  // namespace minictk::cuda
