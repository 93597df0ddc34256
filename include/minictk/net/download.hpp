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

// May make the download needless, and then returns true. If it gets hold of the file's first bytes
// instead, it passes them to the sink, where there is one.
using Shortcut = std::function<bool(const Sink&)>;

// Completes `partial`, which only ever grows, so that others can read it meanwhile. `on_growth` is
// told how many bytes it has. Throws Mismatch unless it ends as expected.
void download(const Client& client, const Url& url, const Expected& expected,
              const os::File& partial, const std::function<void(std::uint64_t)>& on_growth,
              const os::Cancellation& cancellation, const Shortcut& shortcut);

}  // namespace minictk::net
