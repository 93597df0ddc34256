#include "minictk/archive/input.hpp"

namespace minictk::archive {

std::string Input::read(ByteRange range, const os::Cancellation& cancellation) {
  if (range.offset >= size()) return {};
  std::string bytes(range.size, '\0');
  std::size_t have = 0;
  for (std::size_t got = 1; got > 0 && have < bytes.size(); have += got)
    got = read_some(range.offset + have, std::span(bytes).subspan(have), cancellation);
  bytes.resize(have);
  return bytes;
}

}  // namespace minictk::archive
