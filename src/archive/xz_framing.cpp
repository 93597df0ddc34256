#include "minictk/archive/xz_framing.hpp"

#include <cstdlib>

#include "minictk/archive/stream.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk::archive {
namespace {

std::string read_whole(Input& input, ByteRange range, const os::Cancellation& cancellation) {
  auto bytes = input.read(range, cancellation);
  if (bytes.size() < range.size) throw malformed("the xz data is cut short");
  return bytes;
}

}  // namespace

XzBlock::XzBlock(const std::string& header, lzma_check check, std::uint64_t offset)
    : data_offset_(offset + header.size()) {
  options_.version = 1;
  options_.header_size = static_cast<std::uint32_t>(header.size());
  options_.check = check;
  options_.filters = filters_.data();
  if (lzma_block_header_decode(&options_, nullptr, unsigned_bytes(header)) != LZMA_OK)
    throw malformed("an xz block header is corrupt");
  if (options_.compressed_size != LZMA_VLI_UNKNOWN &&
      options_.uncompressed_size != LZMA_VLI_UNKNOWN)
    stated_size_ = options_.uncompressed_size;
}

XzBlock::~XzBlock() {
  for (const auto& filter : filters_) std::free(filter.options);
}

std::uint64_t XzBlock::dictionary_bytes() const {
  for (const auto& filter : filters_) {
    if (filter.id == LZMA_FILTER_LZMA2)
      return static_cast<const lzma_options_lzma*>(filter.options)->dict_size;
  }
  return 0;
}

bool XzBlock::take_sizes(std::uint64_t unpadded, std::uint64_t decoded) {
  if (options_.uncompressed_size != LZMA_VLI_UNKNOWN && options_.uncompressed_size != decoded)
    return false;
  options_.uncompressed_size = decoded;
  stated_size_ = decoded;
  return lzma_block_compressed_size(&options_, unpadded) == LZMA_OK;
}

std::unique_ptr<XzBlock> XzBlock::read(Input& input, std::uint64_t offset, lzma_check check,
                                       const os::Cancellation& cancellation) {
  const auto first = static_cast<std::uint8_t>(read_whole(input, {offset, 1}, cancellation)[0]);
  if (first == 0) return nullptr;
  const std::uint64_t header_size = lzma_block_header_size_decode(first);
  auto block = std::make_unique<XzBlock>(read_whole(input, {offset, header_size}, cancellation),
                                         check, offset);
  if (block->dictionary_bytes() > limits::xz_dictionary_bytes)
    throw malformed("an xz dictionary is past the limit of 64 MiB");
  if (block->stated_size().value_or(0) > limits::unpacked_bytes)
    throw malformed("an xz block is past the limit of 32 GiB");
  return block;
}

std::string XzFraming::peek(std::size_t size) {
  return read_whole(input_, {offset_, size}, cancellation_);
}

void XzFraming::begin_stream() {
  if (lzma_stream_header_decode(&flags_, unsigned_bytes(peek(LZMA_STREAM_HEADER_SIZE))) != LZMA_OK)
    throw malformed("it is not xz data, or has other bytes after it");
  offset_ += LZMA_STREAM_HEADER_SIZE;
  index_.reset(lzma_index_hash_init(nullptr, nullptr));
}

void XzFraming::end_stream() {
  const auto index_size = lzma_index_hash_size(index_.get());
  const auto index = peek(index_size);
  std::size_t used = 0;
  const bool index_fits = lzma_index_hash_decode(index_.get(), unsigned_bytes(index), &used,
                                                 index.size()) == LZMA_STREAM_END;
  offset_ += index_size;
  lzma_stream_flags footer{};
  if (!index_fits ||
      lzma_stream_footer_decode(&footer, unsigned_bytes(peek(LZMA_STREAM_HEADER_SIZE))) !=
          LZMA_OK ||
      lzma_stream_flags_compare(&flags_, &footer) != LZMA_OK ||
      footer.backward_size != index_size) {
    throw malformed("the xz index or footer is corrupt");
  }
  offset_ += LZMA_STREAM_HEADER_SIZE;
  index_.reset();
  const std::string padding(4, '\0');
  while (offset_ < input_.size() && peek(padding.size()) == padding) offset_ += padding.size();
}

std::unique_ptr<XzBlock> XzFraming::next_block() {
  while (true) {
    cancellation_.check();
    if (!index_ && offset_ > 0 && offset_ == input_.size()) return nullptr;
    if (!index_) begin_stream();
    if (auto block = XzBlock::read(input_, offset_, flags_.check, cancellation_)) return block;
    end_stream();
  }
}

void XzFraming::pass(const lzma_block& sizes) {
  const auto total = lzma_block_total_size(&sizes);
  if (total > input_.size() - offset_) throw malformed("the xz data is cut short");
  if (lzma_index_hash_append(index_.get(), lzma_block_unpadded_size(&sizes),
                             sizes.uncompressed_size) != LZMA_OK)
    throw malformed("an xz block's sizes are impossible");
  offset_ += total;
}

}  // namespace minictk::archive
