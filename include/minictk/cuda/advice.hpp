#pragma once

#include <string>
#include <vector>

#include "minictk/cuda/architectures.hpp"

namespace minictk::cuda {

// A fault beside the toolkit, and what cures it. doctor, run and `provides -` all use these words.
struct Advice {
  std::string problem;
  std::string fix;

  std::string text() const { return problem + "; " + fix; }
  bool operator==(const Advice&) const = default;
};

// What doctor reports under this name, and `run` and `env` warn of.
struct Finding {
  std::string name;
  Advice advice;
  bool fails_the_build = false;
  // The build would succeed, and be wrong. So `run` and `env` stop, unless --allow-mismatch is
  // given.
  bool is_mismatch = false;
};
using Findings = std::vector<Finding>;

// What a build asks of the CUDA release.
struct ReleaseNeeds {
  // The line of the torch that it builds against.
  std::optional<Version> torch = {};
  Lines architectures = {};
};

// `switch_release` tells how to take a release within `wanted`. Where the build needs another, a
// second hint would lead straight back, so this then says what else must change.
std::string way_to(const Lines& wanted, std::string switch_release, const ReleaseNeeds& needs);

// `place` is a file and line, or "the build".
Advice advice_on_fixed_root(const std::string& root, const std::string& place);
Advice advice_on_native(const std::string& place, std::string fix);

// For a line of a build's or a program's output whose cause is known, and is no missing component.
std::optional<Advice> advice_on_refusal(const std::string& line);

// --cuda alone asks for an exact toolkit, so a user who has named nothing needs --detect beside it.
Advice keeping_detection(Advice advice);

}  // namespace minictk::cuda
