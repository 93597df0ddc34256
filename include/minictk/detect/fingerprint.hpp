#pragma once

#include "minictk/os/filesystem.hpp"

namespace minictk::detect {

// A number that changes whenever the file does. It is 0 if that cannot be relied on, as just after
// a change, and 1 if there is no such file.
std::uint64_t fingerprint_of(const Path& path);
std::uint64_t fingerprint_of(const os::FileInfo& file);

}  // namespace minictk::detect
