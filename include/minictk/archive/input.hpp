#pragma once

#include <span>
#include <string>

#include "minictk/base/byte_range.hpp"
#include "minictk/os/cancellation.hpp"

namespace minictk::archive {

// An archive's bytes, which may not all be here yet. Threads may share it.
class Input {
 public:
  virtual ~Input() = default;

  virtual std::uint64_t size() const = 0;
  virtual bool would_wait(std::uint64_t offset) const = 0;
  // Waits for at least one byte. Returns none only past the end.
  virtual std::size_t read_some(std::uint64_t offset, std::span<char> buffer,
                                const os::Cancellation& cancellation) = 0;
  // Lets a source that sends only what is asked for send all of this at once.
  virtual void will_read(ByteRange /*range*/) {}

  // Shorter only where the archive ends.
  std::string read(ByteRange range, const os::Cancellation& cancellation = os::Cancellation());
};

}  // namespace minictk::archive
