#pragma once

#include <cstdint>
#include <functional>

#include "minictk/base/digest.hpp"
#include "minictk/net/client.hpp"

namespace minictk::net {

struct Expected {
  Sha256 sha256;
  std::uint64_t size;
};

// Completes `partial`, which only ever grows, so that others can read it meanwhile. `on_growth` is
// told how many bytes it has. Throws Mismatch unless it ends as expected. `reading` says whether
// Range may be used, and afterwards whether it was.
void download(const Client& client, const Url& url, const Expected& expected,
              const os::File& partial, const std::function<void(std::uint64_t)>& on_growth,
              const os::Cancellation& cancellation, Reading& reading);

}  // namespace minictk::net
