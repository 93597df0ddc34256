#pragma once

#include <cstdint>
#include <optional>

#include "minictk/cuda/compilers.hpp"
#include "minictk/host/compiler_limits.hpp"
#include "minictk/select/decide.hpp"

namespace minictk::select {

// When a command takes GCC from conda-forge, and which. Nothing here does any I/O.

enum class Purpose : std::uint8_t {
  // run, env and test.
  build,
  fetch,
  // Such as doctor, which downloads nothing.
  look,
};

struct CompilerPolicy {
  enum class Use : std::uint8_t { never, if_none_fits, always };

  Use use_of_fetched = Use::never;
  // Otherwise only one that is in the cache serves.
  bool may_download = false;

  bool operator==(const CompilerPolicy&) const = default;
};

CompilerPolicy compiler_policy(const Decision& decision, const cuda::Platform& platform,
                               Purpose purpose);

// For a tool that nobody has named. Whoever names a mirror expects minictk to ask nobody else.
bool may_ask_conda_forge(const Decision& decision);

// Throws if --compiler names a version that does not fit.
cuda::GccRange gcc_range(const Decision& decision, const host::CompilerLimits& limits,
                         const cuda::Version& cuda);

// Of that range, the one that builds most code. Each later GCC refuses more of what older ones
// took.
cuda::GccRange most_lenient_of(const cuda::GccRange& range);

// Those of the user's variables that would give nvcc or CMake another compiler than this fetched
// one.
Strings variables_against(const Path& fetched, const os::Variables& own);

// The lock's, if that is in the range. Throws if --locked needs one, and it is not.
std::optional<cuda::Tree> pinned_gcc(const Decision& decision, const cuda::Platform& platform,
                                     const cuda::GccRange& range);

}  // namespace minictk::select
