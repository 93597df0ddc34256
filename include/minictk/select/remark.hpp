#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minictk::select {

// What a decision has to tell the user. It is a value, so that deciding prints nothing.
struct Remark {
  // `run` gives a note or a hint once in a folder. It gives an outcome or a warning every time.
  enum class Level : std::uint8_t { note, hint, outcome, warning };

  Level level = Level::note;
  std::string text;

  bool is_said_once() const { return level == Level::note || level == Level::hint; }
  // The same for two remarks that differ only in a line number, as after an edit.
  std::string fingerprint() const;
};

using Remarks = std::vector<Remark>;

}  // namespace minictk::select
