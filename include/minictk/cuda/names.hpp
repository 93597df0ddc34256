#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/text.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// Words between commas, semicolons and white space, or a JSON array; in lower case, each once.
// A version stays with its name, and cuda-toolkit[a,b]==1 becomes a, b and cuda-version==1.
Strings parse_list(std::string_view text);

// What every spelling of a component has in common: "cublas" for libcublas, cublas_dev,
// libcublas-dev-12-9 and nvidia-cublas-cu12. The tables speak in stems, so a name that NVIDIA
// adds or respells (cuda_cccl to cccl) needs no row.
std::string stem_of(std::string_view name);

// What a package manager's spelling says besides the component.
struct PackageName {
  struct Bound {
    // "=", "!=", "<", "<=", ">" or ">=".
    std::string relation;
    Version version;

    bool allows(const Version& other) const;
  };
  // Without its channel, architecture and version.
  std::string base;
  std::vector<Bound> bounds;
  // From -12-9, -cu12 or +cuda12.9; empty if it names none.
  Version cuda;
  // As in cudnn==abc, which then bounds nothing.
  bool has_unreadable_version = false;

  static PackageName parse(std::string_view name);
  // The version that it pins, if it does.
  std::optional<Version> exact() const;
};

}  // namespace minictk::cuda
