#pragma once

#include <variant>

#include "minictk/select/decide.hpp"
#include "minictk/toolkit/toolkit.hpp"

// What a decision comes to on one platform. Nothing here reads a file, a variable or the network.
namespace minictk::select {

struct ToResolve {
  cuda::Request request;
  // Its archives are kept wherever the answer has them.
  std::optional<cuda::Tree> pins = {};
  Remarks remarks = {};
  // Where the build has narrowed the release. The last is the one that was asked for.
  std::vector<cuda::WantedRelease> wider_releases = {};
};

// The lock had to fit, and does not.
struct Stale {};

// A tree, if the lock or the prefix is the whole answer.
using Choice = std::variant<cuda::Tree, ToResolve, Stale>;

// A toolkit that is to lie beside torch has `wheels`. A lock has none, since it serves any machine.
using Wheels = std::optional<std::vector<cuda::Artifact>>;
[[nodiscard]] Choice choose(const Decision& decision, const cuda::Platform& platform,
                            const Wheels& wheels = {});
// With what the prefix holds besides, for --extend.
cuda::Tree extended(const cuda::Tree& tree, const Decision& decision, const Wheels& wheels);

// The lock's release stands for any request that it fits. Throws if no release is named.
cuda::Request request_for(const Decision& decision, const cuda::Platform& platform);

// Whether a prefix that holds this has all that is asked for, whatever a lock says.
bool is_served_by(const Decision& decision, const cuda::Tree& present);

// The same beside torch. A wheel that nothing has asked for may be missing.
bool serves_beside_torch(const toolkit::Toolkit& toolkit, const cuda::Tree& wanted);
// What the build asks of the release, so that no hint leads to one that it cannot use.
cuda::ReleaseNeeds release_needs(const Decision& decision, const cuda::Tree& tree);

}  // namespace minictk::select
