#pragma once

#include <optional>

#include "minictk/select/decide.hpp"
#include "minictk/toolkit/toolkit.hpp"

// Which toolkit a command means. Nothing here does any I/O.
namespace minictk::select {

// What a command wants of its toolkit.
enum class Intent : std::uint8_t {
  // run, env, add and remove. It is fetched if need be.
  use,
  // The same, but with nothing named it is the one that is in use here.
  test,
  // doctor. It is assembled only if that takes no download and changes no prefix.
  examine,
  // provides and list. It is only what is there already, and no error stops the command.
  mention,
  // The formats for another machine, where a --prefix need not be on this one.
  describe,
};

// The toolkits that are in use here, whatever is asked for.
struct InUse {
  // Even if that toolkit is gone.
  bool is_any_active = false;
  std::optional<toolkit::Toolkit> active = {};
  // `run` leaves no variable behind, so the cache remembers its toolkit.
  std::optional<toolkit::Toolkit> last_run = {};
};

// `requested` is what --prefix holds, or else the answer to the request.
enum class Meant : std::uint8_t { requested, active, last_run };

bool names_no_toolkit(const Decision& decision);
bool looks_at_what_is_in_use(Intent intent);

// Before the request is answered.
Meant which_is_meant(const Decision& decision, const InUse& in_use, Intent intent);
// After it. A toolkit in use may stand in for another one of its release.
Meant which_stands_in(const cuda::Tree& requested, bool is_assembled, const Decision& decision,
                      const InUse& in_use, Intent intent);

}  // namespace minictk::select
