#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/nvcc.hpp"
#include "minictk/host/compiler_limits.hpp"
#include "minictk/store/cache.hpp"

namespace minictk::host {

// The one compiler of a whole build.
struct HostCompiler {
  enum class Origin : std::uint8_t {
    none,
    nvcc_default,
    users_choice,
    // The user's choice, in a variable that this nvcc does not read.
    passed_on,
    // The default does not fit.
    substitute,
    // Nothing is wrong with it, but nvcc would not take it by itself.
    discovered,
    // GCC from conda-forge.
    fetched,
    // That is asked for, and is not in the cache.
    not_fetched,
  };

  Origin origin = Origin::none;
  Compiler compiler = {};
  // Why the build cannot use the default or the user's choice; empty if it can.
  std::string problem = {};
  std::string fix = {};
  // The machine's default is missing or does not fit, so the rest of the build must take this too.
  bool replaces_default = false;
  // The name under which a search has found it, if no variable leads to it and it is no earlier
  // choice.
  std::string newly_found_as = {};
  // The user's variables that must give way to it, because --compiler asks for it.
  Strings overruled = {};
  // It must replace these programs of a Makefile, by "-ccbin", "CC" or "CXX".
  std::map<std::string, std::string> unfit_in_makefile = {};

  bool is_usable() const { return origin == Origin::substitute || problem.empty(); }
  // Whether minictk must tell nvcc of it.
  bool is_named_by_exports() const;
  // CC and CXX, or MSVC's VCToolsVersion, for the rest of the build.
  std::map<std::string, std::string> variables() const;
};

// Of this machine's. `named` is the one that the user has named to nvcc, if any. `earlier` are the
// substitutes that were found before, which go before any that has been installed since.
HostCompiler choose_host_compiler(const CompilerLimits& limits, const cuda::NamedCompiler& named,
                                  const Strings& earlier, const os::Variables& variables,
                                  const store::Cache& cache);

// Which of CC and CXX name a compiler that does not fit, each with the reason.
std::map<std::string, std::string> unfit_cc_and_cxx(const CompilerLimits& limits,
                                                    const os::Variables& variables,
                                                    const store::Cache& cache);
// The same as a finding.
cuda::Findings judge_cc_and_cxx(const CompilerLimits& limits, const os::Variables& variables,
                                const store::Cache& cache);

}  // namespace minictk::host
