#include "minictk/archive/xz_framing.hpp"

#include <cstdlib>

#include "minictk/archive/source.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk::archive {
namespace {

const std::uint8_t* bytes_of(const std::string& text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace

XzBlock::XzBlock(const std::string& header, lzma_check check, std::uint64_t offset)
    : data_offset_(offset + header.size()) {
  options_.version = 1;
  options_.header_size = static_cast<std::uint32_t>(header.size());
  options_.check = check;
  options_.filters = filters_.data();
  if (lzma_block_header_decode(&options_, nullptr, bytes_of(header)) != LZMA_OK)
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

std::string XzFraming::peek(std::size_t size) {
  auto bytes = input_.read({offset_, size}, cancellation_);
  if (bytes.size() < size) throw malformed("the xz data is cut short");
  return bytes;
}

void XzFraming::begin_stream() {
  if (lzma_stream_header_decode(&flags_, bytes_of(peek(LZMA_STREAM_HEADER_SIZE))) != LZMA_OK)
    throw malformed("it is not xz data, or has other bytes after it");
  offset_ += LZMA_STREAM_HEADER_SIZE;
  index_.reset(lzma_index_hash_init(nullptr, nullptr));
}

void XzFraming::end_stream() {
  const auto index_size = lzma_index_hash_size(index_.get());
  const auto index = peek(index_size);
  std::size_t used = 0;
  const bool index_fits =
      lzma_index_hash_decode(index_.get(), bytes_of(index), &used, index.size()) == LZMA_STREAM_END;
  offset_ += index_size;
  lzma_stream_flags footer{};
  if (!index_fits ||
      lzma_stream_footer_decode(&footer, bytes_of(peek(LZMA_STREAM_HEADER_SIZE))) != LZMA_OK ||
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
    const auto first = static_cast<std::uint8_t>(peek(1)[0]);
    if (first == 0) {
      end_stream();
      continue;
    }
    auto block = std::make_unique<XzBlock>(peek(std::size_t{lzma_block_header_size_decode(first)}),
                                           flags_.check, offset_);
    if (block->dictionary_bytes() > limits::xz_dictionary_bytes)
      throw malformed("an xz dictionary is past the limit of 64 MiB");
    if (block->stated_size().value_or(0) > limits::unpacked_bytes)
      throw malformed("an xz block is past the limit of 32 GiB");
    return block;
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
