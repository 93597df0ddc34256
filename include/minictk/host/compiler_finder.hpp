#pragma once

#include <optional>
#include <string>

#include "minictk/host/compiler_limits.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::host {

// Looks among this machine's compilers. The cache remembers each one's version, so that `env`
// starts no compiler.
class CompilerFinder {
 public:
  CompilerFinder(const os::Variables& variables, const store::Cache& cache)
      : variables_(variables), cache_(cache) {}

  // Nothing if it is not there, or is no compiler.
  std::optional<Compiler> identify(const std::string& name) const;
  // The one that CC or CXX names, as in CXX="ccache g++-13 -O2".
  std::optional<Compiler> named_by(const std::string& variable) const;
  // What a build takes when none is named. Of several programs, one that does not fit decides.
  std::optional<Compiler> usual(const CompilerLimits& limits) const;
  // nvcc compiles with gcc and only links with g++. That gcc may be another compiler, or lack C++.
  bool is_run_by_plain_nvcc(const Compiler& usual) const;

  // Where to seek a substitute: first what CXX, CC and conda lead to, then the rest, newest first.
  Strings of_the_environment() const;
  Strings installed(const CompilerLimits& limits) const;
  // Empty if none fits.
  std::string first_within(const CompilerLimits& limits, const Strings& names) const;

 private:
  std::string banner_of(const Path& path) const;
  Strings visual_studio_compilers() const;

  const os::Variables& variables_;
  const store::Cache& cache_;
};

}  // namespace minictk::host
