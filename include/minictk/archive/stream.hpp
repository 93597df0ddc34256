#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "minictk/base/error.hpp"

namespace minictk::archive {

// Decoded bytes, in order.
class Stream {
 public:
  virtual ~Stream() = default;

  // Valid until the next call. Empty at the end, which is reached only if every check has held.
  virtual std::string_view next() = 0;
  // Passes over that many bytes, if the stream can do so more cheaply than by reading them.
  virtual bool skip(std::uint64_t /*bytes*/) { return false; }
  // Nothing up to this offset will be skipped.
  virtual void will_read_to(std::uint64_t /*offset*/) {}
};

inline Error malformed(const std::string& fault) { return {ErrorKind::untrusted, fault}; }

}  // namespace minictk::archive
