#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace minictk::check {

struct Check {
  enum class Status : std::uint8_t { passed, warning, failed, skipped };

  std::string name;
  Status status = Status::skipped;
  std::string detail;
  std::string fix = {};
};

using Checks = std::vector<Check>;

inline bool has_failure(const Checks& checks) {
  return std::ranges::any_of(
      checks, [](const Check& check) { return check.status == Check::Status::failed; });
}

}  // namespace minictk::check
