#include "minictk/archive/xz_index.hpp"

#include "minictk/archive/stream.hpp"
#include "minictk/base/limits.hpp"

namespace minictk::archive {
namespace {

constexpr std::uint64_t footer_size = LZMA_STREAM_HEADER_SIZE;

struct EndIndex {
  void operator()(lzma_index* index) const { lzma_index_end(index, nullptr); }
};

std::unique_ptr<lzma_index, EndIndex> decode_index(const std::string& bytes) {
  lzma_index* index = nullptr;
  auto memory = lzma_index_memusage(1, limits::xz_blocks);
  std::size_t used = 0;
  const auto result = lzma_index_buffer_decode(&index, &memory, nullptr, unsigned_bytes(bytes),
                                               &used, bytes.size());
  return std::unique_ptr<lzma_index, EndIndex>(result == LZMA_OK ? index : nullptr);
}

}  // namespace

std::optional<XzIndex> XzIndex::read(Input& input, const os::Cancellation& cancellation) {
  if (input.size() < 2 * footer_size) return std::nullopt;
  const auto footer_offset = input.size() - footer_size;
  const auto footer = input.read({footer_offset, footer_size}, cancellation);
  lzma_stream_flags flags{};
  if (footer.size() != footer_size ||
      lzma_stream_footer_decode(&flags, unsigned_bytes(footer)) != LZMA_OK ||
      flags.check == LZMA_CHECK_NONE || lzma_check_is_supported(flags.check) == 0 ||
      flags.backward_size > std::min(footer_offset, limits::xz_index_bytes))
    return std::nullopt;

  const auto index = decode_index(
      input.read({footer_offset - flags.backward_size, flags.backward_size}, cancellation));
  if (!index || lzma_index_size(index.get()) != flags.backward_size ||
      lzma_index_stream_size(index.get()) != input.size() ||
      lzma_index_block_count(index.get()) > limits::xz_blocks ||
      lzma_index_uncompressed_size(index.get()) > limits::unpacked_bytes)
    return std::nullopt;

  XzIndex found{flags.check};
  lzma_index_iter at;
  lzma_index_iter_init(&at, index.get());
  while (lzma_index_iter_next(&at, LZMA_INDEX_ITER_BLOCK) == 0) {
    found.blocks.push_back(
        {.stored = {at.block.compressed_file_offset, at.block.total_size},
         .decoded = {at.block.uncompressed_file_offset, at.block.uncompressed_size},
         .unpadded_size = at.block.unpadded_size});
  }
  return found;
}

std::unique_ptr<XzBlock> XzIndex::open(const Block& block, Input& input,
                                       const os::Cancellation& cancellation) const {
  auto opened = XzBlock::read(input, block.stored.offset, check, cancellation);
  if (!opened || !opened->take_sizes(block.unpadded_size, block.decoded.size))
    throw malformed("an xz block is not where the index says");
  return opened;
}

}  // namespace minictk::archive
