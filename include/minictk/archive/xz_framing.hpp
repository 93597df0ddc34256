#pragma once

#include <lzma.h>

#include <array>
#include <memory>
#include <optional>

#include "minictk/archive/input.hpp"

namespace minictk::archive {

inline const std::uint8_t* unsigned_bytes(const std::string& text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

// A block's header, and where its data lies.
class XzBlock {
 public:
  // Null if an index begins at `offset`. Throws for a block past the limits.
  static std::unique_ptr<XzBlock> read(Input& input, std::uint64_t offset, lzma_check check,
                                       const os::Cancellation& cancellation);
  XzBlock(const std::string& header, lzma_check check, std::uint64_t offset);
  XzBlock(const XzBlock&) = delete;
  XzBlock& operator=(const XzBlock&) = delete;
  ~XzBlock();

  // liblzma enters the sizes here once it has decoded a block whose header lacks them.
  lzma_block& options() { return options_; }
  std::uint64_t data_offset() const { return data_offset_; }
  std::uint64_t dictionary_bytes() const;
  // Only then can the next block be found without decoding this one.
  std::optional<std::uint64_t> stated_size() const { return stated_size_; }
  // The sizes that an index gives, which the decoder then enforces. False if the header disagrees.
  [[nodiscard]] bool take_sizes(std::uint64_t unpadded, std::uint64_t decoded);

 private:
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters_{};
  lzma_block options_{};
  std::uint64_t data_offset_;
  std::optional<std::uint64_t> stated_size_;
};

// Walks an .xz file from the front, because its index comes last and arrives last. Checks each
// stream's index and footer against the blocks that were passed.
class XzFraming {
 public:
  XzFraming(Input& input, const os::Cancellation& cancellation)
      : input_(input), cancellation_(cancellation) {}

  // Null at the end of the file.
  std::unique_ptr<XzBlock> next_block();
  // Moves past the block that `next_block` gave; `sizes` must have both sizes by now.
  void pass(const lzma_block& sizes);

 private:
  struct EndIndex {
    void operator()(lzma_index_hash* index) const { lzma_index_hash_end(index, nullptr); }
  };

  std::string peek(std::size_t size);
  void begin_stream();
  void end_stream();

  Input& input_;
  const os::Cancellation& cancellation_;
  std::uint64_t offset_ = 0;
  lzma_stream_flags flags_{};
  // Null between streams.
  std::unique_ptr<lzma_index_hash, EndIndex> index_;
};

}  // namespace minictk::archive
