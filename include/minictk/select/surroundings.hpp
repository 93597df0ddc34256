#pragma once

#include "minictk/select/builds.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/dry_run.hpp"
#include "minictk/select/environment.hpp"
#include "minictk/select/exports.hpp"

// All the reading that the exports rest on, besides the decision.
namespace minictk::select {

struct Surveyed {
  Surroundings around;
  // What the exports cannot mend.
  cuda::Findings findings = {};
  // The components that the toolkit lacks, and that another CUDA on this machine has.
  Strings guarded = {};
  std::vector<DoubtfulMake> to_ask = {};
};

// For minictk's own checks, no wheels of a project's go before the loader.
Surveyed survey_this_machine(Context& context, const Environment& environment, bool is_for_checks);
// `variables` are those that the other machine is taken to have.
Surroundings survey_for_another_machine(const Decision& decision, const toolkit::Toolkit& toolkit,
                                        os::Variables variables);

}  // namespace minictk::select
