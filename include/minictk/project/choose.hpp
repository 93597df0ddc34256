#pragma once

#include <variant>

#include "minictk/project/lock_file.hpp"

// Which toolkit is meant. Nothing here reads a file, a variable or the network.
namespace minictk::project {

enum class LockMode : std::uint8_t {
  // Its pins are kept as far as they fit.
  follow,
  // It must fit.
  locked,
  // Only its request is kept.
  upgrade,
};

struct Known {
  std::optional<LockFile> lock = {};
  // What --prefix holds, or was about to.
  std::optional<cuda::Selection> prefix = {};
  MachineLines lines = {};
};

struct ToResolve {
  cuda::Request request;
  // Its archives are kept wherever the answer has them.
  std::optional<cuda::Selection> pins = {};
};

// The lock had to fit, and does not.
struct Stale {};

using Choice = std::variant<cuda::Selection, ToResolve, Stale>;

// `asked` is the flags over the variables over the project file.
[[nodiscard]] Choice choose(const Spec& asked, const cuda::Platform& platform, const Known& known,
                            LockMode mode);

// Its two steps. Unless `asked` names a release, it adds to the lock's request, else to the prefix.
Spec spec_in_force(const Spec& asked, const Known& known, LockMode mode);
// The lock's release stands for any request that it fits.
cuda::Request request_in_force(const Spec& asked, const cuda::Platform& platform,
                               const Known& known, LockMode mode);

// For --extend: with what `earlier` has besides, if that is of the same release.
cuda::Selection extended(cuda::Selection selection, const cuda::Selection& earlier);

}  // namespace minictk::project
