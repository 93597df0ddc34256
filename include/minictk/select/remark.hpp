#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minictk::select {

// What a decision has to tell the user. It is a value, so that deciding prints nothing.
struct Remark {
  enum class Level : std::uint8_t { note, hint, warning };

  Level level = Level::note;
  std::string text;
};

using Remarks = std::vector<Remark>;

}  // namespace minictk::select
