#include "minictk/archive/zstd_frames.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>

#include "minictk/archive/little_endian.hpp"

namespace minictk::archive {
namespace {

// The most that `zstd -d` accepts without a flag.
constexpr int window_log = 27;
constexpr std::string_view index_mark = "minictk1";
constexpr std::size_t buffer_bytes = 1U << 18U;

class FrameReader : public Stream {
 public:
  FrameReader(const os::File& file, ByteRange frame, const os::Cancellation& cancellation)
      : file_(file), left_(frame), cancellation_(cancellation) {
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log);
  }

  std::string_view next() override {
    ZSTD_outBuffer out{output_.data(), output_.size(), 0};
    while (out.pos == 0 && !is_done_) {
      cancellation_.check();
      if (in_.pos == in_.size) refill();
      const auto result = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(result) != 0)
        throw malformed(std::string("its zstd data is corrupt: ") + ZSTD_getErrorName(result));
      is_done_ = result == 0;
      const bool is_used_up = in_.pos == in_.size && left_.size == 0;
      const bool has_trailing_bytes = is_done_ && !is_used_up;
      const bool is_cut_short = !is_done_ && is_used_up && out.pos == 0;
      if (has_trailing_bytes || is_cut_short)
        throw malformed("a zstd frame does not end where the index says");
    }
    return {output_.data(), out.pos};
  }

 private:
  void refill() {
    const auto got = file_.read(
        left_.offset, std::span(input_).first(std::min<std::uint64_t>(left_.size, input_.size())));
    left_ = {left_.offset + got, got == 0 ? 0 : left_.size - got};
    in_ = {input_.data(), got, 0};
  }

  const os::File& file_;
  ByteRange left_;
  const os::Cancellation& cancellation_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string input_ = std::string(buffer_bytes, '\0');
  std::string output_ = std::string(buffer_bytes, '\0');
  ZSTD_inBuffer in_{};
  bool is_done_ = false;
};

}  // namespace

void write_frame(const os::File& file, std::uint64_t size_hint,
                 const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  // NVIDIA's libraries come as near twins, 100 MB apart. Their matches are so long that a sparse
  // search finds them.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_ldmHashRateLog, 9);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog,
                         std::clamp(static_cast<int>(std::bit_width(size_hint)), 20, window_log));
  std::string output(buffer_bytes, '\0');
  std::uint64_t offset = 0;
  const auto compress = [&](std::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (std::size_t pending = 1; directive == ZSTD_e_end ? pending > 0 : in.pos < in.size;) {
      ZSTD_outBuffer out{output.data(), output.size(), 0};
      pending = ZSTD_compressStream2(context.get(), &out, &in, directive);
      if (ZSTD_isError(pending) != 0)
        throw Error(ErrorKind::machine,
                    std::string("cannot compress: ") + ZSTD_getErrorName(pending));
      file.write(offset, {output.data(), out.pos});
      offset += out.pos;
    }
  };
  produce([&](std::string_view bytes) { compress(bytes, ZSTD_e_continue); });
  compress({}, ZSTD_e_end);
}

std::string frame_index(const std::vector<std::uint64_t>& sizes) {
  std::string index;
  append_little_endian(index, ZSTD_MAGIC_SKIPPABLE_START, 4);
  append_little_endian(index, (8 * sizes.size()) + 4 + index_mark.size(), 4);
  for (const auto size : sizes) append_little_endian(index, size, 8);
  append_little_endian(index, sizes.size(), 4);
  return index.append(index_mark);
}

std::vector<ByteRange> read_frame_index(const os::File& file) {
  const auto no_index = [] {
    return malformed("it is cut short, damaged, or was not made by `minictk pack`");
  };
  const auto file_size = file.size();
  std::string tail(std::min<std::uint64_t>(file_size, 1U << 14U), '\0');
  file.read(file_size - tail.size(), tail);
  const auto ending = 4 + index_mark.size();
  if (tail.size() < ending || !tail.ends_with(index_mark)) throw no_index();
  const auto count = little_endian(tail, tail.size() - ending, 4);
  if ((8 * count) + ending > tail.size()) throw no_index();

  std::vector<ByteRange> frames;
  std::vector<std::uint64_t> sizes;
  std::uint64_t offset = 0;
  for (auto at = tail.size() - ending - (8 * count); at < tail.size() - ending; at += 8) {
    sizes.push_back(little_endian(tail, at, 8));
    if (sizes.back() > file_size) throw no_index();
    frames.push_back({offset, sizes.back()});
    offset += sizes.back();
  }
  const auto index = frame_index(sizes);
  if (!tail.ends_with(index) || offset + index.size() != file_size) throw no_index();
  return frames;
}

std::unique_ptr<Stream> read_frame(const os::File& file, ByteRange frame,
                                   const os::Cancellation& cancellation) {
  return std::make_unique<FrameReader>(file, frame, cancellation);
}

}  // namespace minictk::archive
