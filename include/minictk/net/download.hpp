#pragma once

#include <cstdint>
#include <functional>

#include "minictk/base/digest.hpp"
#include "minictk/net/client.hpp"

namespace minictk::net {

// The bytes are not those that were promised.
class Mismatch : public Error {
 public:
  explicit Mismatch(const std::string& message)
      : Error(ErrorKind::untrusted, message,
              "the mirror or a proxy serves other bytes than were pinned; try another --mirror, or "
              "`minictk lock --upgrade` if a lock pins an archive that was replaced on purpose") {}
};

struct Expected {
  Sha256 sha256;
  std::uint64_t size;
};

// Completes `partial`, which only ever grows, so that others can read it meanwhile. `on_growth` is
// told how many bytes it has. Throws Mismatch unless it ends as expected.
void download(const Client& client, const Url& url, const Expected& expected,
              const os::File& partial, const std::function<void(std::uint64_t)>& on_growth,
              const os::Cancellation& cancellation);

}  // namespace minictk::net
