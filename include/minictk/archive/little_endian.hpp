#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "minictk/archive/stream.hpp"

namespace minictk::archive {

inline std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset + size > bytes.size()) throw malformed("a record in it is cut short");
  std::uint64_t value = 0;
  for (std::size_t i = size; i > 0; --i)
    value = (value << 8U) | static_cast<unsigned char>(bytes[offset + i - 1]);
  return value;
}

inline void append_little_endian(std::string& bytes, std::uint64_t value, std::size_t size) {
  for (; size > 0; --size, value >>= 8U) bytes += static_cast<char>(value & 0xffU);
}

}  // namespace minictk::archive
