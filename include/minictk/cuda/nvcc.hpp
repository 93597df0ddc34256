#pragma once

#include <string>
#include <string_view>

#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// How nvcc learns of its host compiler.

struct NamedCompiler {
  // Both are empty if none is named.
  std::string variable;
  std::string program;
  // Whether plain nvcc takes it from there.
  bool reaches_nvcc = false;
};

// Before that, only a flag names one.
inline bool reads_nvcc_ccbin(const Version& cuda) { return cuda >= Version::of({12, 6}); }
// The last that these flags name; empty if none.
std::string ccbin_in(std::string_view flags);
// Those flags without any that names one.
std::string without_ccbin(std::string_view flags);

}  // namespace minictk::cuda
