#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "minictk/base/path.hpp"

// conda-forge compiles a few libraries itself, such as NCCL, with a newer GCC than most systems
// have. They then ask for three symbols that only a new libstdc++ has, and that every old one has
// under another name or version. minictk makes them ask for those.
//
// Shipping conda's libstdc++ was rejected. A process has only one of that name, so the user's other
// programs would get it too.
namespace minictk::source::conda {

struct Patch {
  std::uint64_t offset;
  std::string bytes;
};

// Gives fewer bytes only at the file's end.
using ReadBytes = std::function<std::string(std::uint64_t offset, std::uint64_t size)>;

// None unless it is a sound 64-bit ELF library. A version stays if any of its symbols has no
// older twin.
std::vector<Patch> patches_for_older_libstdcxx(const ReadBytes& read);
void fit_to_older_libstdcxx(const Path& library);

}  // namespace minictk::source::conda
