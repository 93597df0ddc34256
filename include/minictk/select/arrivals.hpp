#pragma once

#include "minictk/select/decide.hpp"

namespace minictk::select {

// Which libraries an on-demand toolkit takes before anything loads them. Nothing here does any I/O.

struct WantedLibraries {
  // With their static libraries: those that the user names, and those that the build links so.
  Strings whole = {};
  Strings shared = {};
  bool operator==(const WantedLibraries&) const = default;
};

// With `may_wait`, a library that is only detected is left to the hook.
WantedLibraries libraries_to_take_now(const Decision& decision, bool may_wait);

// Those that these programs need from that root even with no exports, by their RUNPATH.
Strings libraries_linked_from(const Path& root, const detect::Binaries& binaries);

}  // namespace minictk::select
