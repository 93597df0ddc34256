#pragma once

#include <set>
#include <string>

#include "minictk/cuda/request.hpp"
#include "minictk/cuda/tree.hpp"

// What installed wheels mean to the resolver. Nothing here does any I/O.
namespace minictk::cuda {

// The components that need no archive, since the request takes their wheels. It takes all that it
// does not rule out: they cost nothing, and packages that compile at run time need them.
std::set<std::string> installed_stems(const Request& request);

// The resolver's last step, and all that a lock's or a prefix's answer needs: the wheels take the
// place of any archives that they stand for. A library that is asked for and that torch does not
// bring stays real, so that what links to it also starts.
[[nodiscard]] Tree with_installed(Tree tree, const Request& request);

}  // namespace minictk::cuda
