#pragma once

#include "minictk/toolkit/plan.hpp"

namespace minictk::toolkit {

// The tree of a fetched GCC: its files, and the scripts that PATH finds in `wrappers_folder`.
//
// conda's GCC is made to build for a conda environment. The scripts make it build for the machine
// instead. They decide at each call, so one tree serves every machine that shares the cache:
//
// - Where the machine has libc's headers, it takes those, and with them zlib's or Python's. Only a
//   machine with none gets conda's copy of glibc 2.17.
// - A program links against the machine's libstdc++, and takes from the static one only what that
//   lacks. Linking all of it statically was rejected, since a Python extension would then have
//   other streams and exceptions than the libraries around it.
// - OpenMP is the machine's libgomp too, or else the static one.
TreePlan plan_compiler(const cuda::Tree& tree, const store::Entry& entry, const ReadFile& read);

}  // namespace minictk::toolkit
