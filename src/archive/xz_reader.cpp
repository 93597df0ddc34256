#include "minictk/archive/xz_reader.hpp"

#include <algorithm>

#include "minictk/archive/xz_index.hpp"

namespace minictk::archive {
namespace {

// Enough that a slow write does not stall the decoder.
constexpr std::size_t queued_chunks = 16;
constexpr std::size_t input_bytes = 1U << 17U;

}  // namespace

struct XzReader::Job {
  Job(std::unique_ptr<XzBlock> found, std::uint64_t at, const os::Cancellation& parent)
      : block(std::move(found)), offset(at), cancellation(&parent) {}

  bool ends_by(std::uint64_t position) const {
    const auto size = block->stated_size();
    return size && offset + *size <= position;
  }

  std::unique_ptr<XzBlock> block;
  std::uint64_t offset;
  os::Cancellation cancellation;
  std::uint64_t reserved = 0;
  std::atomic<bool> is_first = false;
  std::deque<Chunk> chunks;
  bool is_done = false;
  std::exception_ptr failure;
  std::thread decoder;
};

XzReader::XzReader(Input& input, Scheduler& scheduler, const os::Cancellation& cancellation,
                   bool may_skip, const XzIndex* index)
    : input_(input),
      index_(index),
      scheduler_(scheduler),
      cancellation_(&cancellation),
      wanted_to_(may_skip ? 0 : UINT64_MAX) {
  finder_ = std::thread([this] {
    std::exception_ptr failure;
    try {
      if (index_ != nullptr)
        find_indexed_blocks();
      else
        find_blocks();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    framing_failure_ = std::move(failure);
    has_all_blocks_ = true;
    reader_has_work_.notify_all();
  });
}

XzReader::~XzReader() {
  cancellation_.cancel();
  reader_moved_.notify_all();
  finder_.join();
  std::unique_lock lock(mutex_);
  while (!jobs_.empty()) retire_first(lock);
  scheduler_.return_buffer(std::move(current_.buffer));
}

void XzReader::find_blocks() {
  XzFraming framing(input_, cancellation_);
  std::uint64_t offset = 0;
  while (auto block = framing.next_block()) {
    std::unique_lock lock(mutex_);
    if (const auto size = block->stated_size()) {
      framing.pass(block->options());
      wait_until(reader_moved_, lock, cancellation_, [&] { return offset <= wanted_to_; });
      const bool is_skipped = *size > 0 && offset + *size <= position_;
      lock.unlock();
      if (!is_skipped) start(std::move(block), offset);
      offset += *size;
      continue;
    }
    lock.unlock();
    const auto job = start(std::move(block), offset);
    lock.lock();
    wait_until(reader_moved_, lock, cancellation_, [&] { return job->is_done; });
    if (job->failure) return;
    framing.pass(job->block->options());
    offset += job->block->options().uncompressed_size;
  }
  const std::scoped_lock lock(mutex_);
  decoded_size_ = offset;
}

void XzReader::find_indexed_blocks() {
  const auto& blocks = index_->blocks;
  const auto start_of = [](const XzIndex::Block& block) { return block.decoded.offset; };
  for (const auto& block : blocks) {
    std::unique_lock lock(mutex_);
    wait_until(reader_moved_, lock, cancellation_, [&] { return start_of(block) <= wanted_to_; });
    if (block.decoded.end() <= position_) continue;
    const auto last_wanted = std::prev(std::ranges::upper_bound(blocks, wanted_to_, {}, start_of));
    lock.unlock();
    input_.will_read({block.stored.offset, last_wanted->stored.end() - block.stored.offset});
    start(index_->open(block, input_, cancellation_), start_of(block));
  }
  const std::scoped_lock lock(mutex_);
  decoded_size_ = blocks.empty() ? 0 : blocks.back().decoded.end();
}

std::shared_ptr<XzReader::Job> XzReader::start(std::unique_ptr<XzBlock> block,
                                               std::uint64_t offset) {
  const auto size = block->stated_size();
  const auto room =
      size ? std::max<std::uint64_t>(*size + block->dictionary_bytes(), 4 * Scheduler::chunk_bytes)
           : UINT64_MAX;
  auto job = std::make_shared<Job>(std::move(block), offset, cancellation_);
  if (scheduler_.reserve(room, [this] { return job_count_ == 0; }, cancellation_))
    job->reserved = room;

  const std::scoped_lock lock(mutex_);
  job->is_first = jobs_.empty();
  job->decoder = std::thread([this, &job = *job] {
    std::exception_ptr failure;
    try {
      decode(job);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock done(mutex_);
    job.failure = std::move(failure);
    job.is_done = true;
    reader_has_work_.notify_all();
    reader_moved_.notify_all();
  });
  jobs_.push_back(job);
  ++job_count_;
  return job;
}

void XzReader::decode(Job& job) {
  lzma_stream stream = LZMA_STREAM_INIT;
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> end_stream(&stream, lzma_end);
  if (const auto result = lzma_block_decoder(&stream, &job.block->options()); result != LZMA_OK) {
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    throw malformed("an xz block has options that are not supported");
  }
  Scheduler::Turn turn(scheduler_, job.cancellation);
  std::string input(input_bytes, '\0');
  auto read_offset = job.block->data_offset();
  const auto priority = [&] {
    auto urgency = job.is_first ? Scheduler::Urgency::awaited : Scheduler::Urgency::ahead_of_reader;
    if (!job.block->stated_size()) urgency = Scheduler::Urgency::critical_path;
    return Scheduler::Priority{urgency, input_.size() - std::min(read_offset, input_.size())};
  };
  for (lzma_ret result = LZMA_OK; result != LZMA_STREAM_END;) {
    Chunk chunk{scheduler_.take_buffer(), job.offset + stream.total_out};
    stream.next_out = reinterpret_cast<std::uint8_t*>(chunk.buffer.get());
    stream.avail_out = Scheduler::chunk_bytes;
    while (stream.avail_out > 0 && result != LZMA_STREAM_END) {
      if (stream.avail_in == 0) {
        if (input_.would_wait(read_offset)) turn.give_up();
        stream.avail_in = input_.read_some(read_offset, input, job.cancellation);
        stream.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
        read_offset += stream.avail_in;
        if (stream.avail_in == 0) throw malformed("the xz data is cut short");
      }
      turn.take(priority());
      result = lzma_code(&stream, LZMA_RUN);
      if (result != LZMA_OK && result != LZMA_STREAM_END) throw malformed("an xz block is corrupt");
    }
    chunk.size = Scheduler::chunk_bytes - stream.avail_out;
    hand_over(job, std::move(chunk), turn);
  }
}

void XzReader::hand_over(Job& job, Chunk chunk, Scheduler::Turn& turn) {
  std::unique_lock lock(mutex_);
  job.chunks.push_back(std::move(chunk));
  if (job.is_first) reader_has_work_.notify_all();
  if (job.reserved > 0 || job.chunks.size() < queued_chunks) return;
  turn.give_up();
  wait_until(reader_moved_, lock, job.cancellation,
             [&] { return job.chunks.size() < queued_chunks; });
}

void XzReader::retire_first(std::unique_lock<std::mutex>& lock) {
  const auto job = std::move(jobs_.front());
  jobs_.pop_front();
  if (!jobs_.empty()) jobs_.front()->is_first = true;
  job->cancellation.cancel();
  reader_moved_.notify_all();
  lock.unlock();
  job->decoder.join();
  for (auto& chunk : job->chunks) scheduler_.return_buffer(std::move(chunk.buffer));
  --job_count_;
  scheduler_.release(job->reserved);
  lock.lock();
}

std::string_view XzReader::next() {
  std::unique_lock lock(mutex_);
  wanted_to_ = std::max(wanted_to_, position_);
  reader_moved_.notify_all();
  while (true) {
    scheduler_.return_buffer(std::move(current_.buffer));
    wait_until(reader_has_work_, lock, cancellation_, [&] {
      return jobs_.empty() ? has_all_blocks_
                           : !jobs_.front()->chunks.empty() || jobs_.front()->is_done;
    });
    if (jobs_.empty()) {
      if (framing_failure_) std::rethrow_exception(framing_failure_);
      if (position_ > decoded_size_) throw malformed("its tar is cut short");
      return {};
    }
    auto& job = *jobs_.front();
    if (job.chunks.empty()) {
      if (job.failure) std::rethrow_exception(job.failure);
      retire_first(lock);
      continue;
    }
    current_ = std::move(job.chunks.front());
    job.chunks.pop_front();
    reader_moved_.notify_all();
    const auto end = current_.offset + current_.size;
    if (end <= position_) continue;
    const auto start = std::exchange(position_, end);
    return {&current_.buffer[start - current_.offset], end - start};
  }
}

bool XzReader::skip(std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  // Without `may_skip` every block is to be checked, so the caller reads through them.
  if (wanted_to_ == UINT64_MAX) return false;
  position_ += bytes;
  while (index_ == nullptr && !jobs_.empty() && jobs_.front()->ends_by(position_))
    retire_first(lock);
  return true;
}

void XzReader::will_read_to(std::uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  wanted_to_ = std::max(wanted_to_, offset);
}

}  // namespace minictk::archive
