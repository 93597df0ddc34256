#pragma once

#include <span>
#include <string_view>

namespace minictk::check {

struct KernelSource {
  std::string_view name;
  std::string_view text;
};

// The files of kernels/, which the build embeds.
std::span<const KernelSource> kernel_sources();

}  // namespace minictk::check
