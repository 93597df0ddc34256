#include "minictk/detect/fingerprint.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::detect {

std::uint64_t fingerprint_of(const os::FileInfo& file) {
  // The clock of a filesystem is coarse, so a second change may come with the same time.
  const auto age = os::seconds_now() - (file.change_time / 1'000'000'000);
  if (file.change_time == 0 || (age >= 0 && age < 2)) return 0;
  const std::array numbers{file.inode, file.size, static_cast<std::uint64_t>(file.change_time)};
  const auto bytes = std::bit_cast<std::array<char, sizeof numbers>>(numbers);
  return content_hash({bytes.data(), bytes.size()});
}

std::uint64_t fingerprint_of(const Path& path) {
  try {
    const auto found = os::info_behind(path);
    return found ? fingerprint_of(*found) : 1;
  } catch (const Error&) {
    return 1;
  }
}

}  // namespace minictk::detect
