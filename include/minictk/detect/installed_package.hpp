#pragma once

#include <optional>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::detect {

// A Python package, as its records describe it.
struct InstalledPackage {
  // As PEP 503 spells it.
  std::string name;
  // Those of NVIDIA's wheels, under any extra, as "nvidia-cublas-cu12>=12.1.3.1".
  Strings requirements = {};
  // Its shared libraries.
  Strings libraries = {};

  bool operator==(const InstalledPackage&) const = default;
};

// From a .dist-info folder. Nothing if the package says nothing of CUDA.
std::optional<InstalledPackage> read_installed_package(const Path& records);

// These do no I/O.

// From the text of METADATA. cuda-toolkit[cublas] counts as nvidia-cublas.
Strings nvidia_requirements_in(std::string_view metadata);

// "flash-attn" for "Flash_Attn[x]>=2".
std::string package_name_in(std::string_view requirement);

// What one of those requirements says.
struct WheelNeed {
  std::string stem;
  std::optional<unsigned> cuda_major = {};
  std::optional<cuda::Version> least = {};
  // The latest first number that it allows.
  std::optional<unsigned> last_major = {};
};

// Nothing for a wheel that is no component or product.
std::optional<WheelNeed> need_of(const std::string& requirement);

}  // namespace minictk::detect
