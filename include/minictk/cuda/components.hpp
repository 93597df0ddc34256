#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "minictk/cuda/manifest.hpp"

// What is known about the toolkit's components, by stem (see names.hpp).
namespace minictk::cuda {

struct Component {
  // A tool runs on the build machine, so --target does not fetch it for the other platform.
  enum class Kind : std::uint8_t { library, tool };

  std::string_view stem;
  std::string_view summary;
  Kind kind = Kind::library;
  // Separated by spaces.
  std::string_view needs = {};
};

std::span<const Component> known_components();
const Component* find_component(std::string_view stem);
// Its `needs`, and those that it has only in some releases.
Strings needs_of(const Component& component, const Version& cuda);
// Whether `owner` is of no use without that need of its own. Others serve only some of its uses.
bool is_vital_to(std::string_view owner, std::string_view need);
Strings default_components();
// The members of a name such as apt's cuda-compiler; empty for any other.
Strings group_members(std::string_view stem);
// Why an installer's package is no component, if it is such a one.
std::optional<std::string_view> why_not_a_component(std::string_view stem);
Artifact::Role role_of(const std::string& name, bool is_product);
// What a toolkit of `subset` needs of a component. Stubs stand in only for libraries.
Subset subset_for(Artifact::Role role, Subset subset);
// Whether a toolkit of `subset` keeps anything of that component.
bool is_of_use_in(Subset subset, const std::string& stem);
// A larger subset, for the few components that builds cannot use in `subset`: NVML, and on
// Windows cuDSS and nvCOMP.
std::optional<Subset> wider_subset_for(const std::string& stem, Subset subset, bool for_windows);
// Whether NVIDIA is known to ship a stub of this library for Linux. The archive has the last word.
bool is_known_to_have_stub(const std::string& stem);
// Whether it is known to have a shared library and no stub of it.
bool is_known_to_lack_stub(const Artifact& artifact);
// Whether a library of this source needs that component even where its stub stands in for it.
bool is_needed_by_a_stub(const std::string& stem, SourceName source);
// What holds this component's files in `cuda`: itself, the one it is folded into, or nothing yet.
std::optional<std::string> shipped_in(const std::string& stem, const Version& cuda,
                                      const Platform& platform, SourceName source);

}  // namespace minictk::cuda
