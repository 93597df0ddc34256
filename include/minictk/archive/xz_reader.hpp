#pragma once

#include <deque>
#include <exception>
#include <thread>

#include "minictk/archive/input.hpp"
#include "minictk/archive/scheduler.hpp"
#include "minictk/archive/stream.hpp"

namespace minictk::archive {

class XzBlock;
struct XzIndex;

// Decodes an .xz file while it arrives, each block on a thread of its own.
//
// The block that the reader is in streams through a short queue, so a one-block archive of any size
// takes little memory. Later blocks are decoded whole, as far as the scheduler has room.
// liblzma's threaded decoder was rejected: it cannot skip a block or share cores between archives,
// and before 5.8.1 it was unsafe on hostile input.
//
// There are three kinds of thread: the reader, one finder of blocks, and a decoder for each block.
// `mutex_` guards the members after it, and each job's chunks, `is_done` and `failure`. Nobody
// holds it while joining a thread or waiting for input, a turn or room, so it cannot be part of a
// cycle. Only the finder adds jobs, and only the reader retires them.
class XzReader : public Stream {
 public:
  // With `may_skip`, a block is decoded only once it is known to be wanted. With an `index` too, no
  // other is even read, and each that is begun is finished: its check is then all that proves it.
  XzReader(Input& input, Scheduler& scheduler, const os::Cancellation& cancellation, bool may_skip,
           const XzIndex* index = nullptr);
  XzReader(const XzReader&) = delete;
  XzReader& operator=(const XzReader&) = delete;
  ~XzReader() override;

  std::string_view next() override;
  bool skip(std::uint64_t bytes) override;
  void will_read_to(std::uint64_t offset) override;

 private:
  struct Chunk {
    Scheduler::Buffer buffer;
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };
  struct Job;

  void find_blocks();
  void find_indexed_blocks();
  std::shared_ptr<Job> start(std::unique_ptr<XzBlock> block, std::uint64_t offset);
  void decode(Job& job);
  void hand_over(Job& job, Chunk chunk, Scheduler::Turn& turn);
  void retire_first(std::unique_lock<std::mutex>& lock);

  Input& input_;
  const XzIndex* index_;
  Scheduler& scheduler_;
  os::Cancellation cancellation_;
  Chunk current_;

  std::mutex mutex_;
  std::condition_variable reader_has_work_;
  std::condition_variable reader_moved_;
  std::deque<std::shared_ptr<Job>> jobs_;
  std::atomic<std::size_t> job_count_ = 0;
  // Offsets in the decoded bytes.
  std::uint64_t position_ = 0;
  std::uint64_t wanted_to_;
  std::uint64_t decoded_size_ = 0;
  bool has_all_blocks_ = false;
  std::exception_ptr framing_failure_;
  std::thread finder_;
};

}  // namespace minictk::archive
