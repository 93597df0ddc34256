#pragma once

#include "minictk/cuda/advice.hpp"
#include "minictk/detect/fixed_paths.hpp"
#include "minictk/os/process.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::select {

// A run of make that may use a fixed path where another release lies.
struct DoubtfulMake {
  Build make;
  detect::FixedPaths paths;
  // What the Makefile's text says.
  cuda::Findings if_make_cannot_tell;
};

// Has make print what this build would run under `exported`, and judges each compiler's words and
// variables. Only make knows which conditions hold, and which targets are built.
cuda::Findings judge_dry_run(const DoubtfulMake& doubtful, const toolkit::Toolkit& toolkit,
                             const os::Variables& exported);

// The builds in the recipes that this run of make would carry out, up to any further make. None for
// a Makefile with $(MAKE), since even a dry run carries out such a line.
std::vector<Build> builds_of_recipes(const Build& make, const os::Variables& exported);

}  // namespace minictk::select
