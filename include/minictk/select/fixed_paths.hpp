#pragma once

#include <map>
#include <string>

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/installed_cuda.hpp"
#include "minictk/detect/fixed_paths.hpp"
#include "minictk/os/process.hpp"
#include "minictk/toolkit/toolkit.hpp"

// What becomes of a toolkit's path that a build has fixed. Nothing here does any I/O.
namespace minictk::select {

// MAKEFLAGS that also set this variable, unless they do already.
std::string with_make_variable(const std::string& flags, const std::string& name,
                               const std::string& value);

// The variables that lead a Makefile to the toolkit: its own, or MAKEFLAGS where it ignores those.
std::map<std::string, std::string> overrides_for(const detect::FixedPaths& paths, const Path& root,
                                                 const os::Variables& own,
                                                 const cuda::FindCuda& find);

// Of those that no variable overrides. One where another release lies is a mismatch, if `are_used`.
cuda::Findings judge_fixed_paths(const detect::FixedPaths& paths, bool are_used,
                                 const toolkit::Toolkit& toolkit, const cuda::FindCuda& find);
// Then only make itself can tell whether a build uses such a path.
bool may_lead_to_another_cuda(const detect::FixedPaths& paths, const toolkit::Toolkit& toolkit,
                              const cuda::FindCuda& find);
// A mismatch if one command's own words bring another release in. `user` says whose they are.
cuda::Findings judge_words(const Strings& words, const std::string& user,
                           const toolkit::Toolkit& toolkit, const cuda::FindCuda& find);

}  // namespace minictk::select
