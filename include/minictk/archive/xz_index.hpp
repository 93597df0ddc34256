#pragma once

#include <vector>

#include "minictk/archive/xz_framing.hpp"

namespace minictk::archive {

// Where an .xz file's blocks lie, as the index at its end says.
struct XzIndex {
  struct Block {
    ByteRange stored;
    ByteRange decoded;
    std::uint64_t unpadded_size = 0;
  };

  lzma_check check = LZMA_CHECK_NONE;
  std::vector<Block> blocks = {};

  // Nothing unless the file is one stream with a sound index, within the limits, whose blocks carry
  // a check. Whoever then reads it from the front learns what else it is.
  static std::optional<XzIndex> read(Input& input, const os::Cancellation& cancellation);
  // Throws unless the block's own header agrees with the index.
  std::unique_ptr<XzBlock> open(const Block& block, Input& input,
                                const os::Cancellation& cancellation) const;
};

}  // namespace minictk::archive
