#pragma once

#include "minictk/base/text.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::toolkit {

// A component whose real libraries have come into an on-demand toolkit. They are no part of its
// key, so its root stays.
struct Arrival {
  std::string stem;
  std::string version;
  // With `all`, its static libraries have come too.
  Subset subset = Subset::slim;
  store::EntryId entry;

  // Otherwise both may lie in one toolkit, as cuDNN 8 and 9 may.
  bool is_same_library_as(const Arrival& other) const {
    return stem == other.stem && number_after(version, "") == number_after(other.version, "");
  }
};

using Arrivals = std::vector<Arrival>;

// One with its entry, for the plan.
struct ArrivedFiles {
  Arrival arrival;
  store::Entry entry;
};

}  // namespace minictk::toolkit
